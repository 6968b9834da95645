// From pixels that are ${variant} elements apart in the first input to a plane for each channel, ${lanes} pixels at a
// time. Any other input is in planes already, or is the same along a row.
% takes(step, operands, out, inputs, lanes, variant, run)
% local width, first = variant, inputs[1]
% local function write_channel(channel)
%   local place = plus("@ + @_at", channel, "(int)@_info.delta[KILN_CHANNEL_SLOT]")
%   local backwards, forwards = channel_lanes(first, width, channel, true), channel_lanes(first, width, channel, false)
            if (job.channels > ${channel}) {
                const ${first.carrier} in1_lanes = mirrored ? ${backwards} : ${forwards};
%   for index = 2, #inputs do
%     local input = inputs[index]
%     local repeated, loaded = input:pack(input:repeated("*(" .. place .. ")")), input:pack(input:load(place))
                const ${input.carrier} ${input}_lanes = ${input}_info.delta[0] == 0 ? ${repeated} : ${loaded};
%   end
                ${out:store(place, apply(step, lanes, unpacked(inputs, "@_lanes")))};
            }
% end
% kernel(function()
    const uint first = (group_number() * (GROUP * ${run}) + item_number()) * ${lanes};
    const uint end = min(job.walk.count, first + GROUP * ${run * lanes});
    const bool mirrored = (int)in1_info.delta[0] < 0;
    // The elements after the highest pixel's channels may not exist.
    const int last_start = job.highest_pixel - ${lanes * width} + (int)job.channels;
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        % locate(pixels_walk(), operands, "i", "_at")
        const int start = in1_at - (mirrored ? ${(lanes - 1) * width} : 0);
        if ((divide(i, job.walk.period[1]) + 1) * job.row_length - i >= ${lanes} && start <= last_start) {
            const bool roomy = start >= job.lowest_pixel + 4 && start + 4 <= last_start;
%   for part = 0, width - 1 do
            const ${first.vector} raw${part} = ${first:load(plus("@ + start", part * lanes), "roomy")};
%   end
%   for channel = 0, width - 1 do
%     write_channel(channel)
%   end
        } else {
            % include("map/planar_singles.cl", { step = step, operands = operands, inputs = inputs, lanes = lanes })
        }
    }
% end)
