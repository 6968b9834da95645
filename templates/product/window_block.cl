% -- Computes and writes a block of pixels of a depthwise convolution or a pool, for one vector of channels. If the
% -- block has fixed `taps` and a `stride` along x, each input pixel is loaded once a line.
% -- Reads: image, top_y, left_x, column. Declares: outside, left, inside_width, corner, sums[], zeros.
% takes(inputs, lanes, block)
% local input, weights, V = inputs[1], inputs[2], factor_type(lanes)
% local width, height, taps, x_stride = block.width, block.height, block.taps, block.stride
% local function weight_at(tap_x)
%   local at = ("column + tap_y * %s + %s * %s"):format(stride(weights, "tap_y"), tap_x, stride(weights, "tap_x"))
%   return factors_at(weights, at, lanes) .. (has_weights_zero and " - zeros" or "")
% end
% local function pixel(number)
%   return centred_input(factors(input:unpack(("pixel%d_raw"):format(number)), input, lanes))
% end
% local function load_pixel(name, right)
%   local at = ("line_at + (%s) * %s"):format(right, stride(input, "x"))
%   local loaded = ("*(global const %s *)(in1 + (%s))"):format(input.carrier, at)
%   if on_cpu then
%     loaded = vector_at(input, at, lanes)
%   end
    const ${input.carrier} ${name}_raw = is_line & ((uint)(left + ${right}) < (uint)job.x.source) ? ${loaded} : outside;
% end
% local function each_line(body)
#pragma unroll
    for (int line = 0; line < ${height}; line++) {
        const int source_y = (top_y + line) * job.y.stride - job.y.before + tap_y * job.y.dilation;
        const bool is_line = (uint)source_y < (uint)job.y.source;
        const int line_at = corner + source_y * ${stride(input, "y")};
        % body()
    }
% end
% -- Hardware does not follow a walk that takes one vector of each pixel, so the input that the next line of outputs
% -- is the first to need is asked for here, in the order of its addresses.
% local function fetch_next_line()
        if (tap_y + job.y.stride >= job.y.taps) {
            global const ${input.storage} *const below = in1 + line_at + (long)job.y.stride * ${stride(input, "y")};
%   for right = 0, width * x_stride - 1 do
            fetch_ahead(below + column * ${width * x_stride - 1}L + ${right * lanes});
%   end
        }
% end
% local function add(name, output, weight)
%   local sum = ("sums[line][%d]"):format(output)
    ${sum} = ${has_weights and factor_multiply_add(name, weight, sum, lanes) or combined(sum, name)};
% end
const ${input.carrier} outside = ${input:pack(padding(lanes))};
% if has_weights_zero then
const ${V} zeros = ${weights_zero("column", lanes)};
% end
const int left = left_x * job.x.stride - job.x.before;
% if on_cpu and taps then
// A bit for each pixel from `left` on that lies in the input.
const uint inside_width = ((1U << clamp(job.x.source - left, 0, 31)) - 1) & (~0U << clamp(-left, 0, 31));
% end
const int corner = image * ${stride(input, "image")} + left * ${stride(input, "x")} + column;
${V} sums[${height}][${width}] = {${each(height, ("{%s}"):format(each(width, ("(%s)%s"):format(V, identity))))}};
#pragma ${block.is_small and taps and "unroll " .. taps or "nounroll"}
for (int tap_y = 0; tap_y < job.y.taps; tap_y++) {
% if taps then
%   local pixels = (width - 1) * x_stride + taps
%   if has_weights then
%     for tap = 0, taps - 1 do
    const ${V} weight${tap} = ${weight_at(tap)};
%     end
%   end
    % each_line(function()
    %   if on_cpu then
    %     fetch_next_line()
    %     include("product/window_pixels.cl", { input = input, lanes = lanes, count = pixels, edge = taps // 2 })
    %   else
    %     for right = 0, pixels - 1 do
    %       load_pixel("pixel" .. right, right)
    %     end
    %   end
    %   for right = 0, pixels - 1 do
    const ${V} pixel${right} = ${pixel(right)};
    %     for output = math.max((right - taps) // x_stride + 1, 0), math.min(right // x_stride, width - 1) do
    %       add("pixel" .. right, output, "weight" .. right - output * x_stride)
    %     end
    %   end
    % end)
% else
%   if block.is_small then
#pragma unroll 3
%   end
    for (int tap_x = 0; tap_x < job.x.taps; tap_x++) {
%   if has_weights then
        const ${V} weight = ${weight_at("tap_x")};
%   end
        % each_line(function()
        %   for output = 0, width - 1 do
        %     load_pixel("pixel" .. output, ("%d * job.x.stride + tap_x * job.x.dilation"):format(output))
        const ${V} pixel${output} = ${pixel(output)};
        %     add("pixel" .. output, output, "weight")
        %   end
        % end)
    }
% end
}
#pragma unroll
for (int at = 0; at < ${height * width}; at++) {
    const int y = top_y + at / ${width}, x = left_x + at % ${width};
    if (y < job.y.extent && x < job.x.extent) {
        % find_rows()
% if on_cpu then
        const long in_order = column * ${width}L + at * (${lanes}L - ${stride("out", "x")});
        fetch_ahead(out + out_row + ${stride("out", "y")} + in_order);
% end
        % put(settled(factors_as_sums(("sums[at / %d][at %% %d]"):format(width, width), lanes)), "column", lanes)
    }
}
