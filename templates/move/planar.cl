% local channels, type = variant, family.output
// From pixels of ${channels} interleaved channels to a plane for each channel, ${lanes} pixels at a time.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = (group_number() * (GROUP * ${profile.run}) + item_number()) * ${lanes};
    const uint end = min(job.count, first + GROUP * ${profile.run * lanes});
    const int plane = out_info.delta[7];
#pragma nounroll
    for (uint i = first; i < end; i += GROUP * ${lanes}) {
        % include("common/locate.cl", { index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        const int left = (divide(i, job.period[1]) + 1) * job.inner - i;
        if (left >= ${lanes}) {
% if serial then
            fetch_ahead(in1 + in1_at + ${2048 // type.size});
% end
            const bool roomy = left >= ${lanes + 4} && left + 4 <= job.inner;
% for part = 0, channels - 1 do
            const ${vector(type, lanes)} raw${part} = ${load("in1 + in1_at + " .. part * lanes, type, lanes, "roomy")};
% end
% for channel = 0, channels - 1 do
%   local gathered = build(type, lanes, function(pixel)
%     local position = pixel * channels + channel
%     return lane("raw" .. position // lanes, position % lanes, lanes)
%   end)
            ${store(("out + out_at + %d * plane"):format(channel), gathered, type, lanes, "job.stream")};
% end
            continue;
        }
#pragma nounroll
        for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
            % include("common/locate.cl", { index = "pixel", to = "_at", walk = "map", levels = 3, declare = false })
% for channel = 0, channels - 1 do
            out[out_at + ${channel} * plane] = in1[in1_at + ${channel}];
% end
        }
    }
}
