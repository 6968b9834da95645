% local channels, output = variant, family.output
% local V = vector(output, lanes)
% kernel.run = serial and math.max(1, profile.run // channels) or 1
% -- Fills an input's vectors in pixel order. source(pixel, channel) names a loaded vector and lane.
% local function shuffle(input, source)
%   for part = 0, channels - 1 do
%     local lanes_of_part = build(input.type, lanes, function(l)
%       local element = part * lanes + l
%       return source(element // channels, element % channels)
%     end)
                ${input.name}_${part} = ${pack(lanes_of_part, input.type, lanes)};
%   end
% end
% local function element(position) return lane("raw" .. position // lanes, position % lanes, lanes) end
% local function load_parts(input, start, step)
%   for part = 0, channels - 1 do
                const ${vector(input.type, lanes)} raw${part} = ${load(("%s + %s + %d * %s"):format(input.name, start, part, step), input.type, lanes, "roomy")};
%   end
% end
// Each work-item takes ${lanes} pixels of ${channels} channels, which is ${channels} whole vectors, so every shuffle is
// fixed. The output is dense.
% if not serial then
// Stores go through local memory, so that neighbouring work-items write neighbouring vectors.
% end
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = group_number() * (GROUP * ${kernel.run * lanes});
    const uint end = min(job.count, first + GROUP * ${kernel.run * lanes});
    int ${listed(inputs, "@_at = 0")};
    int left = 0;
% if serial then
%   for _, input in ipairs(family.moves and {} or inputs) do
    ${input.type.storage} ${input.name}_pattern[${channels * lanes}];
%   end
#pragma nounroll
    for (uint i = first; i < end; i += ${lanes}) {
        global ${output.storage} *destination = out + i * ${channels};
% else
    local ${V} tile[GROUP * ${channels}];
    const uint i = first + item_number() * ${lanes};
    if (i < end) {
        local ${output.storage} *destination = (local ${output.storage} *)(tile + item_number() * ${channels});
% end
        if (left <= 0) {
            % include("common/locate.cl", { operands = inputs, index = "i", to = "_at", walk = "map", levels = 3, declare = false })
            left = (divide(i, job.period[1]) + 1) * job.inner - i;
% for _, input in ipairs(serial and not family.moves and inputs or {}) do
#pragma clang loop vectorize(disable) unroll(disable)
            for (int at = 0; ${input.name}_info.delta[0] == 0 && at < ${channels * lanes}; at++) {
                ${input.name}_pattern[at] = ${input.name}[${input.name}_at + at % ${channels} * (int)${input.name}_info.delta[7]];
            }
% end
        }
        if (left >= ${lanes}) {
            const bool roomy = left >= ${lanes + 4} && left + 4 <= job.inner;
% for _, input in ipairs(inputs) do
%   local x = input.name
            ${carrier(input.type, lanes)} ${each(channels, function(part) return x .. "_" .. part end)};
            const int ${x}_pixel = ${x}_info.delta[0], ${x}_channel = ${x}_info.delta[7];
            if (${x}_pixel == ${channels} && ${x}_channel == 1) {
%   load_parts(input, x .. "_at", lanes)
%   for part = 0, channels - 1 do
                ${x}_${part} = ${pack("raw" .. part, input.type, lanes)};
%   end
%   if family.moves then
            } else if (${x}_pixel == ${channels}) {
                // The channels are reversed.
%     load_parts(input, ("%s_at - %d"):format(x, channels - 1), lanes)
%     shuffle(input, function(pixel, channel) return element(pixel * channels + channels - 1 - channel) end)
            } else if (${x}_pixel == ${-channels}) {
                // The pixels are reversed.
%     if serial then
                // Hardware follows rising addresses best, so the next row is fetched front to back.
                const long next_row = in1_info.delta[1] - ${channels} * (long)job.inner;
                global const ${output.storage} *ahead = in1 + in1_at + (job.inner <= 16384 ? next_row + ${channels} * ((int)job.inner - 2 * left + 1) : -2048);
%       for line = 0, (channels * lanes * output.size - 1) // 64 do
                fetch_ahead(ahead + ${line * 64 // output.size});
%       end
%     end
%     load_parts(input, ("%s_at - %d"):format(x, (lanes - 1) * channels), lanes)
%     shuffle(input, function(pixel, channel) return element((lanes - 1 - pixel) * channels + channel) end)
            } else {
                // Each channel is a plane.
%     load_parts(input, x .. "_at", x .. "_channel")
%     shuffle(input, function(pixel, channel) return lane("raw" .. channel, pixel, lanes) end)
%   else
            } else if (${x}_pixel == 1) {
                // One value for each pixel.
                const ${vector(input.type, lanes)} raw = ${load(("%s + %s_at"):format(x, x), input.type, lanes, "roomy")};
%     shuffle(input, function(pixel) return lane("raw", pixel, lanes) end)
            } else {
                // One value for each channel.
%     for part = 0, serial and channels - 1 or -1 do
                ${x}_${part} = ((unaligned_${vector(input.type, lanes)} *)${x}_pattern)[${part}].lanes;
%     end
%     if not serial then
                const ${input.type.storage} ${each(channels, function(c) return ("raw%d = %s[%s_at + %d * %s_channel]"):format(c, x, x, c, x) end)};
%     shuffle(input, function(_, channel) return "raw" .. channel end)
%     end
%   end
            }
% end
% for part = 0, channels - 1 do
            const ${V} result${part} = ${apply(family, lanes, unpack_each(inputs, "_" .. part, lanes))};
% end
% for part = 0, channels - 1 do
%   if serial then
            ${store("destination + " .. part * lanes, "result" .. part, output, lanes, "job.stream")};
%   else
            tile[item_number() * ${channels} + ${part}] = result${part};
%   end
% end
        } else {
#pragma nounroll
            for (uint pixel = i; pixel < min(end, i + ${lanes}); pixel++) {
                % include("common/locate.cl", { operands = inputs, index = "pixel", to = "_own", walk = "map", levels = 3, declare = true })
${serial and "#pragma nounroll" or "#pragma unroll"}
                for (int channel = 0; channel < ${channels}; channel++) {
                    destination[(pixel - i) * ${channels} + channel] = ${apply(family, 1, listed(inputs, "@[@_own + channel * (int)@_info.delta[7]]"))};
                }
            }
        }
% if serial then
        left -= ${lanes};
%   for _, input in ipairs(inputs) do
        ${input.name}_at += ${lanes} * (uint)${input.name}_info.delta[0];
%   end
    }
% else
    }
    // In place, a work-item overwrites what others have read, so global memory is ordered too.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint elements = first < end ? (end - first) * ${channels} : 0;
    out += first * ${channels};
%   for part = 0, channels - 1 do
    if (item_number() + GROUP * ${part} < elements / ${lanes}) {
        ${store(("out + (item_number() + GROUP * %d) * %d"):format(part, lanes), ("tile[item_number() + GROUP * %d]"):format(part), output, lanes)};
    }
%   end
    for (uint e = elements / ${lanes} * ${lanes} + item_number(); e < elements; e += GROUP) {
        out[e] = ((local ${output.storage} *)tile)[e];
    }
% end
}
