% -- A line of warp, remap or crop_resize, sixteen pixels at a time. Only the taps' loads are not vectors.
% takes(name, stage)
% local spelling, input, image = spelling_of(stage), stage.formula.inputs[1], stage.operands[1]
% local along, count, is_nearest = stage.line.along, channels(stage), input.filter == "nearest"
% local height, width = "(int)" .. image.extents[along - 1], "(int)" .. image.extents[along]
% local taps = filter_taps(input.filter, "t", "-0.75f")
% local side = math.max(#taps, 1)
% -- The taps of one row of bytes come in words, which may reach some pixels further.
% local by_words = image.kind == "memory" and image.type == types.u8
% local words = (side * depth(stage) + 3) // 4
% local reach = by_words and (4 * words + depth(stage) - 1) // depth(stage) or side
% local function tap(row, column, channel) return ("taps[%s][%s][%s]"):format(row, column, channel) end
% local function read_lanes(is_sure)
%   local at = { [along - 1] = "tops[lane] + row", [along] = "lefts[lane] + column", [stage.channel or 0] = "k" }
%   local sure = is_sure and (1 << #stage.extents) - 1 or stage.channel and 1 << stage.channel - 1 or 0
float values[${side}][${side}][${count}][16] __attribute__((aligned(64)));
#pragma clang loop vectorize(disable) unroll(disable)
for (int lane = 0; lane < 16; lane++) {
#pragma nounroll
    for (int row = 0; row < ${side}; row++) {
#pragma ${is_sure and "unroll" or "nounroll"}
        for (int column = 0; column < ${side}; column++) {
#pragma unroll
            for (int k = 0; k < ${count}; k++) {
                values[row][column][k][lane] =
                    ${spelling:reader(input, image)}(s, false, ${sure}, ${table.concat(at, ", ")});
            }
        }
    }
}
%   for index = 0, side * side * count - 1 do
%     local which = tap(index // count // side, index // count % side, index % count)
${which} = *(float16 *)${which:gsub("taps", "values")};
%   end
% end
% local function read_words()
%   local load_words = use("load_words" .. words, "library/load_words.cl", { count = words })
%   local origin = { [along - 1] = 0, [along] = 0, [stage.channel or 0] = 0 }
const int row_stride = s->${image.name}_strides[${along - 2}];
int offsets[16] __attribute__((aligned(64)));
*(int16 *)offsets = top * row_stride + left * ${depth(stage)};
// Most warps go down the image as the result does, and a CPU's prefetcher does not follow a slanted path.
%   for lane = 0, 15, 2 do
fetch_ahead(&${element(image, origin)} + (${side + 2}L * row_stride) + ((volatile int *)offsets)[${lane}]);
%   end
%   for plane = 0, planes(stage) - 1 do
%     for row = 0, side - 1 do
{
%       origin[along - 1], origin[stage.channel or 0] = row, plane
    uint16 words[${words}];
    ${load_words}(&${element(image, origin)}, offsets, words);
%       for byte = 0, side * depth(stage) - 1 do
%         local target = tap(row, byte // depth(stage), plane + byte % depth(stage))
    ${target} = convert_float16(as_int16(words[${byte // 4}] >> ${byte % 4 * 8} & 255));
%       end
}
%     end
%   end
% end
% local function weighted(axis, value)
%   local total = is_nearest and value(0)
%   for index = 0, #taps - 1 do
%     local weight = ("weight_%s%d"):format(axis, index)
%     total = total and ("fma(%s, %s, %s)"):format(weight, value(index), total) or weight .. " * " .. value(index)
%   end
%   return "(" .. total .. ")"
% end
INLINE ${line_head(name, stage)}
{
    % declare_constants(spelling)
    const bool is_inside = true;
    const int y_ = ${coordinates(stage)[along - 1]};
    float xs[${line_length}] __attribute__((aligned(64))), ys[${line_length}] __attribute__((aligned(64)));
#pragma clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)
    for (int x_ = first; x_ < end; x_++) {
% for _, let in ipairs(stage.formula.lets) do
        const ${let.storage} ${let.label}_ = ${spelling:text(let.expr)};
% end
        xs[x_ - first] = at_x_;
        ys[x_ - first] = at_y_;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = end - first; i % 16 != 0; i++) {
        xs[i] = xs[i - 1];
        ys[i] = ys[i - 1];
    }
    for (int i = 0; i < end - first; i += 16) {
        float16 fraction_x, fraction_y, taps[${side}][${side}][${count}];
        int16 left = ${split_position(types.f32, 16)}(*(float16 *)(xs + i), &fraction_x);
        int16 top = ${split_position(types.f32, 16)}(*(float16 *)(ys + i), &fraction_y);
        left -= ${is_nearest and "fraction_x >= 0.5f" or -taps[1].offset};
        top -= ${is_nearest and "fraction_y >= 0.5f" or -taps[1].offset};
        int lefts[16] __attribute__((aligned(64))), tops[16] __attribute__((aligned(64)));
        *(int16 *)lefts = left;
        *(int16 *)tops = top;
        const int16 touches = (left > -${side}) & (top > -${side}) & (left < ${width}) & (top < ${height});
% local none = use("none_negative", "library/none_negative.cl", {})
        if (${none}(left | top | (${width} - ${reach} - left) | (${height} - ${side} - top))) {
            % if by_words then
            %   read_words()
            % else
            %   read_lanes(true)
            % end
        } else if (border_ == 0 && ${none}(touches)) {
            % for index = 0, side * side * count - 1 do
            ${tap(index // count // side, index // count % side, index % count)} = ${spelling:fill(input)};
            % end
        } else {
            % read_lanes(false)
        }
% for _, axis in ipairs({ "x", "y" }) do
%   for index, each_tap in ipairs(filter_taps(input.filter, "fraction_" .. axis, "-0.75f")) do
        const float16 weight_${axis}${index - 1} = ${each_tap.weight};
%   end
% end
% include("index/store_pixels.cl", { stage = stage, offset = "i", value = function(k)
%   return weighted("x", function(column) return weighted("y", function(row) return tap(row, column, k) end) end)
% end })
    }
}
