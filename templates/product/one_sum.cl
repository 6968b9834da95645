% -- Adds up one result, or one split of it, an element of the input at a time. Several `lanes` are neighbouring
% -- columns of float weights.
% -- Reads: k_begin, k_end, image, y, x, column. Declares: total, first_tap, channel, tap_y, tap_x.
% takes(inputs, lanes)
% local input, weights = inputs[1], inputs[2]
${sum_type(lanes)} total = ${identity};
const int first_tap = divide(k_begin, job.by_channels);
int channel = k_begin - first_tap * job.channels;
int tap_y = divide(first_tap, job.by_taps);
int tap_x = first_tap - tap_y * job.x.taps;
#pragma nounroll
for (int k = k_begin; k < k_end; channel = 0) {
    const int source_y = y * job.y.stride - job.y.before + tap_y * job.y.dilation;
    const int source_x = x * job.x.stride - job.x.before + tap_x * job.x.dilation;
    const int count = min(job.channels - channel, k_end - k);
    if ((uint)source_y < (uint)job.y.source && (uint)source_x < (uint)job.x.source) {
        const long pixel = image * ${long_stride(input, "image")} + source_y * ${long_stride(input, "y")} +
            source_x * ${long_stride(input, "x")} + (job.is_depthwise ? column : 0) * ${long_stride(input, "column")};
% if has_weights and not nbits then
        const long filter = tap_y * ${long_stride(weights, "tap_y")} + tap_x * ${long_stride(weights, "tap_x")} +
            column * ${long_stride(weights, "column")};
% end
        for (int at = channel; at < channel + count; at++) {
            % local raw = vector_at(input, "pixel + at * " .. long_stride(input, "column"), 1)
            const ${sum_type(lanes)} value = ${centred_input(widened(after_prologue(raw, "image", "at", 1), input, 1))};
% local weight = nbits and nbits.weights("column", "at", 1)
% if has_weights and not nbits then
%   local at = "filter + at * " .. long_stride(weights, "channel")
%   weight = centred_weights(widened_at(weights, at, lanes), "column", lanes)
% end
            total = ${combined("total", "value", weight, lanes)};
        }
    }
    k += count;
    tap_y += tap_x + 1 == job.x.taps;
    tap_x = tap_x + 1 == job.x.taps ? 0 : tap_x + 1;
}
