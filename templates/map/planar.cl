% local width, type, output = variant, inputs[1].type, family.output
% local function place(operand, channel) return ("%s + %s_at + %d * (int)%s_info.delta[7]"):format(operand.name, operand.name, channel, operand.name) end
// From pixels that are ${width} elements apart in the first input to a plane for each channel, ${lanes} pixels at a
// time. The job's `plane` counts the channels, which may be fewer. Any other input is in planes
// already, or is the same along a row.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = (group_number() * (GROUP * ${profile.run}) + item_number()) * ${lanes};
    const uint end = min(job.count, first + GROUP * ${profile.run * lanes});
    const bool mirrored = (int)in1_info.delta[0] < 0;
    // The elements after the highest pixel's channels may not exist.
    const int last_start = job.highest[1] - ${lanes * width} + (int)job.plane;
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        % include("common/locate.cl", { index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        const int start = in1_at - (mirrored ? ${(lanes - 1) * width} : 0);
        if ((divide(i, job.period[1]) + 1) * job.inner - i >= ${lanes} && start <= last_start) {
            const bool roomy = start >= job.lowest[1] + 4 && start + 4 <= last_start;
% for part = 0, width - 1 do
            const ${vector(type, lanes)} raw${part} = ${load("in1 + start + " .. part * lanes, type, lanes, "roomy")};
% end
% for channel = 0, width - 1 do
            if (job.plane > ${channel}) {
                const ${carrier(type, lanes)} in1_lanes = mirrored ? ${channel_lanes(type, lanes, width, channel, true)} : ${channel_lanes(type, lanes, width, channel, false)};
%   for index = 2, #inputs do
%     local input = inputs[index]
%     local repeated = ("(%s)*(%s)"):format(vector(input.type, lanes), place(input, channel))
                const ${carrier(input.type, lanes)} ${input.name}_lanes = ${input.name}_info.delta[0] == 0 ? ${pack(repeated, input.type, lanes)} : ${pack(load(place(input, channel), input.type, lanes), input.type, lanes)};
%   end
                ${store(place(operands[1], channel), apply(family, lanes, unpack_each(inputs, "_lanes", lanes)), output, lanes)};
            }
% end
        } else {
            % include("map/planar_singles.cl")
        }
    }
}
