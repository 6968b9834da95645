% -- A line of yuv_to_rgb, sixteen pixels at a time. It computes the formula's own lets, as vectors.
% takes(name, stage)
% local formatter, samples = formatter_of(stage), stage.line.samples
% local function load_samples(label, sample)
%   local shared_by = label == "luma" and 1 or 2
%   local count = 16 // shared_by * sample.stride
%   local lanes = math.min(count, 16)
%   for part = 0, count // lanes - 1 do
%     local address = plus("&" .. formatter:text(sample.read), part * lanes)
const uchar${lanes} ${label}_bytes${part} = ${load(address, types.u8, lanes)};
%   end
%   local function pick(x) return lane_of(label .. "_bytes", x // shared_by * sample.stride + sample.skip, lanes) end
const float16 ${label}_ = convert_float16(${build(types.u8, 16, pick)});
% end
INLINE ${line_head(name, stage)}
{
    % declare_constants(formatter)
    const int y_ = ${coordinates(stage)[stage.line.along - 1]};
    const int even = min(first + (first & 1), end), rest = end - (end - even) % 16;
#pragma nounroll
    for (int side = 0; side < 2; side++) {
#pragma clang loop vectorize(disable) unroll(disable)
        % fill_by_pixels(stage, "side ? rest : first", "(side ? end : even)")
        for (int x_ = even; x_ < rest && side == 0; x_ += 16) {
            % for _, let in ipairs(stage.formula.lets) do
            %   if samples[let.label] then
            %     load_samples(let.label, samples[let.label])
            %   else
            const float16 ${let.label}_ = ${formatter:text(let.expr, 16)};
            %   end
            % end
            % include("index/store_pixels.cl", { stage = stage, offset = "x_ - first",
            %   value = function(k) return ("255 * %s_"):format(({ "leading", "green", "trailing" })[k + 1]) end })
        }
    }
}
