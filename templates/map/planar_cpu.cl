// From pixels that are ${variant} elements apart in the first input to a plane for each channel. Any other input is
// in planes already, or is the same along a row. A plane gets several vectors before the next has its turn, because
// streaming stores pay only if they fill one cache line after another.
% takes(step, operands, out, inputs, lanes, variant, run, profile)
% local width, first, others = variant, inputs[1], { table.unpack(inputs, 2) }
% local distance = profile.prefetch_bytes // first.size
% -- A loop with no test of the layout inside, unless some other input `varies` along the row.
% local function pixel_loop(case)
#pragma nounroll
                for (long pixel = 0; pixel < pixels; pixel += ${lanes}) {
                    fetch_ahead(next ${case.mirrored and "-" or "+"} pixel);
%   for part = 0, width - 1 do
%     local pointer = plus(plus("from", case.mirrored and -width or width, "pixel"), part * lanes)
                    const ${first.vector} raw${part} = ${first:load(pointer)};
%   end
                    const ${first.vector} in1_lanes = ${channel_lanes(first, width, 0, case.mirrored)};
%   for _, input in ipairs(others) do
%     local loaded = case.varies and input:with("@_info.delta[0] != 0 ? ") .. input:load("@_row + pixel") .. " : "
                    const ${input.vector} ${input}_lanes = ${loaded or ""}${input}_first;
%   end
                    const ${out.vector} result = ${apply(step, lanes, listed(inputs, "@_lanes"))};
                    if (streams) {
                        ${out:memory("stream")}(to + pixel, result);
                    } else {
                        ${out:store("to + pixel", "result")};
                    }
                }
% end
% local cases = { { test = "stride < 0", mirrored = true }, {} }
% if #others > 0 then
%   table.insert(cases, 1, { test = "!repeated && stride < 0", mirrored = true, varies = true })
%   table.insert(cases, 2, { test = "!repeated", varies = true })
% end
%
% kernel(function()
    const uint first = group_number() * ${run * lanes};
    const uint end = min(job.walk.count, first + ${run * lanes});
    const int stride = (int)in1_info.delta[0];
    // A channel's loads begin at its own first element, so they reach past its last pixel.
    const int last_start = job.highest_pixel - ${lanes * width - 1};
    const long row_stride = in1_info.delta[1] + job.row_length * in1_info.delta[0];
    const long rows_ahead = row_stride * (${distance // 4} / job.row_length + 1);
    const long ahead = job.row_length > ${4 * distance} ? stride * ${distance} : rows_ahead;
#pragma nounroll
    for (uint i = first; i < end;) {
        % locate(pixels_walk(), operands, "i", "_at")
        const int start = in1_at - (stride < 0 ? ${(lanes - 1) * width} : 0);
        const uint row_end = (divide(i, job.walk.period[1]) + 1) * job.row_length;
%   local turn = math.max(lanes, 16 * profile.line_bytes // out.size)
        int pixels = start > last_start ? 0 : min(min(row_end, end) - i, ${turn}u) / ${lanes} * ${lanes};
        if (pixels > 0 && start + (pixels - ${lanes}) * stride > last_start) {
            pixels -= ${lanes};
        }
        if (pixels == 0) {
            % include("map/planar_singles.cl", { step = step, operands = operands, inputs = inputs, lanes = lanes })
            i += ${lanes};
            continue;
        }
        i += pixels;
#pragma nounroll
        for (int channel = 0; channel < (int)job.channels; channel++) {
%   local row = "@ + @_at + channel * (int)@_info.delta[KILN_CHANNEL_SLOT]"
            global ${out.storage} *to = ${out:with(row)};
            global const ${first.storage} *from = in1 + start + channel;
            // Each channel fetches its share of the pixels to come.
            global const ${first.storage} *next = from + ahead + (stride < 0 ? -channel : channel) * pixels;
%   for _, input in ipairs(others) do
            global const ${input.storage} *${input}_row = ${input:with(row)};
            const ${input.vector} ${input}_first = *${input}_row;
%   end
            const bool streams = job.stream && ${out:memory("is_aligned")}(to);
%   if #others > 0 then
            const bool repeated = ${listed(others, "@_info.delta[0] == 0", " && ")};
%   end
            % branches(cases, function(case) return case.test end, pixel_loop)
        }
    }
% end)
