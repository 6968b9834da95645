% local width, type, output = variant, inputs[1].type, family.output
% -- A CPU writes several vectors to one plane before it turns to the next: streaming stores to
% -- parts of three cache lines in turn run at a third of the speed.
% local batch = serial and 1024 // (lanes * output.size) or 1
% local function place(operand, channel)
%   local name = operand.name
%   return ("%s + %s_at + %d * (int)%s_info.delta[7] + pixel * (int)%s_info.delta[0]"):format(name, name, channel, name, name)
% end
% local function picked(channel, backwards)
%   return pack(build(type, lanes, function(pixel)
%     local position = (backwards and lanes - 1 - pixel or pixel) * width + channel
%     return lane("raw" .. position // lanes, position % lanes, lanes)
%   end), type, lanes)
% end
% local function load_pixels(at)
%   for part = 0, width - 1 do
            const ${vector(type, lanes)} raw${part} = ${load("in1 + " .. at .. " + " .. part * lanes, type, lanes, not serial and "roomy")};
%   end
% end
// From pixels that are ${width} elements apart in the first input to a plane for each channel, ${lanes} pixels at a
// time. The job's `plane` counts the channels, which may be fewer. Any other input is in planes
// already, or is the same along a row.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = (group_number() * (GROUP * ${profile.run}) + item_number()) * ${lanes};
    const uint end = min(job.count, first + GROUP * ${profile.run * lanes});
    const int step = (int)in1_info.delta[0];
    const bool mirrored = step < 0;
    // The elements after the highest pixel's channels may not exist.
    const int last_start = job.highest[1] - ${(lanes - 1) * width} - (job.plane < ${width});
% if serial then
    const long row_stride = in1_info.delta[1] + job.inner * in1_info.delta[0];
    const long ahead = job.inner > ${8192 // type.size} ? step * ${2048 // type.size} : row_stride * (${512 // type.size} / job.inner + 1);
% end
#pragma nounroll
    for (uint i = first; i < end;) {
        % include("common/locate.cl", { index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        const int start = in1_at - (mirrored ? ${(lanes - 1) * width} : 0);
        const uint row_end = (divide(i, job.period[1]) + 1) * job.inner;
        int pixels = start > last_start ? 0 : min(min(row_end, end) - i, ${batch * lanes}u) / ${lanes} * ${lanes};
% if serial then
        if (pixels > 0 && start + (pixels - ${lanes}) * step > last_start) {
            pixels -= ${lanes};
        }
% end
        if (pixels > 0) {
% if not serial then
            const bool roomy = start >= job.lowest[1] + 4 && start + 4 <= last_start;
%   load_pixels("start")
% end
% for channel = 0, width - 1 do
#pragma nounroll
            for (int pixel = 0; pixel < ${serial and "pixels" or lanes} && job.plane > ${channel}; pixel += ${lanes}) {
%   if serial then
                const int at = start + pixel * step;
                fetch_ahead(in1 + start + ahead + (mirrored ? -1 : 1) * (${channel} * pixels + pixel));
%     load_pixels("at")
%   end
                const ${carrier(type, lanes)} in1_lanes = mirrored ? ${picked(channel, true)} : ${picked(channel, false)};
%   for index = 2, #inputs do
%     local input = inputs[index]
%     local repeated = ("(%s)*(%s)"):format(vector(input.type, lanes), place(input, channel))
                const ${carrier(input.type, lanes)} ${input.name}_lanes = ${input.name}_info.delta[0] == 0 ? ${pack(repeated, input.type, lanes)} : ${pack(load(place(input, channel), input.type, lanes), input.type, lanes)};
%   end
                ${store(place(operands[1], channel), apply(family, lanes, unpack_each(inputs, "_lanes", lanes)), output, lanes, "job.stream")};
            }
% end
        } else {
#pragma nounroll
            for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
                % include("common/locate.cl", { index = "pixel", to = "_at", walk = "map", levels = 3, declare = true })
#pragma nounroll
                for (int channel = 0; channel < (int)job.plane; channel++) {
                    out[out_at + channel * (int)out_info.delta[7]] = ${apply(family, 1, listed(inputs, "@[@_at + channel * (int)@_info.delta[7]]"))};
                }
            }
        }
        i += ${serial and ("max(pixels, %d)"):format(lanes) or "GROUP * " .. lanes};
    }
}
