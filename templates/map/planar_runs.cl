% local width, type, output, others = variant, inputs[1].type, family.output, { table.unpack(inputs, 2) }
% -- A loop with no test of the layout inside, unless some other input is not `repeated` along the row.
% local function loop(mirrored, repeated)
#pragma nounroll
                for (long pixel = 0; pixel < pixels; pixel += ${lanes}) {
                    fetch_ahead(next ${mirrored and "-" or "+"} pixel);
%   for part = 0, width - 1 do
                    const ${vector(type, lanes)} raw${part} = ${load(("from + pixel * %d + %d"):format(mirrored and -width or width, part * lanes), type, lanes)};
%   end
                    const ${vector(type, lanes)} in1_lanes = ${channel_lanes(type, lanes, width, 0, mirrored)};
%   for _, input in ipairs(others) do
                    const ${vector(input.type, lanes)} ${input.name}_lanes = ${repeated and "" or ("%s_info.delta[0] != 0 ? %s : "):format(input.name, load(input.name .. "_row + pixel", input.type, lanes))}${input.name}_first;
%   end
                    const ${vector(output, lanes)} result = ${apply(family, lanes, listed(inputs, "@_lanes"))};
                    if (streams) {
                        ${memory("stream", output, lanes)}(to + pixel, result);
                    } else {
                        ${store("to + pixel", "result", output, lanes)};
                    }
                }
% end
// As map/planar.cl, but a plane gets several vectors before the next has its turn: streaming stores
// to parts of three cache lines in turn run at a third of the speed.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = group_number() * ${profile.run * lanes};
    const uint end = min(job.count, first + ${profile.run * lanes});
    const int step = (int)in1_info.delta[0];
    // A channel's loads begin at its own first element, so they reach past its last pixel.
    const int last_start = job.highest[1] - ${lanes * width - 1};
    const long row_stride = in1_info.delta[1] + job.inner * in1_info.delta[0];
    const long ahead = job.inner > ${8192 // type.size} ? step * ${2048 // type.size} : row_stride * (${512 // type.size} / job.inner + 1);
#pragma nounroll
    for (uint i = first; i < end;) {
        % include("common/locate.cl", { index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        const int start = in1_at - (step < 0 ? ${(lanes - 1) * width} : 0);
        const uint row_end = (divide(i, job.period[1]) + 1) * job.inner;
        int pixels = start > last_start ? 0 : min(min(row_end, end) - i, ${1024 // output.size}u) / ${lanes} * ${lanes};
        if (pixels > 0 && start + (pixels - ${lanes}) * step > last_start) {
            pixels -= ${lanes};
        }
        if (pixels == 0) {
            % include("map/planar_singles.cl")
            i += ${lanes};
            continue;
        }
        i += pixels;
#pragma nounroll
        for (int channel = 0; channel < (int)job.plane; channel++) {
            global ${output.storage} *to = out + out_at + channel * (int)out_info.delta[7];
            global const ${type.storage} *from = in1 + start + channel;
            // Each channel fetches its share of the pixels to come.
            global const ${type.storage} *next = from + ahead + (step < 0 ? -channel : channel) * pixels;
% for _, input in ipairs(others) do
            global const ${input.type.storage} *${input.name}_row = ${input.name} + ${input.name}_at + channel * (int)${input.name}_info.delta[7];
            const ${vector(input.type, lanes)} ${input.name}_first = *${input.name}_row;
% end
            const bool streams = job.stream && ${memory("is_aligned", output, lanes)}(to);
% if #others > 0 then
            const bool repeated = ${listed(others, "@_info.delta[0] == 0", " && ")};
            if (!repeated && step < 0) {
%   loop(true, false)
            } else if (!repeated) {
%   loop(false, false)
            } else
% end
            if (step < 0) {
% loop(true, true)
            } else {
% loop(false, true)
            }
        }
    }
}
