% local channels, output = variant, family.output
% kernel.run = math.max(1, profile.run // channels)
% -- The usual layouts each get a loop of their own. Testing them for each vector halves the speed.
% local loops = family.moves and { { "reversed_channels" }, { "reversed_pixels" }, { "planes" } } or {}
% for _, layout in ipairs(family.moves and {} or { "each_channel", "each_pixel" }) do
%   loops[#loops + 1] = { "dense" }
%   for index = 2, #inputs do loops[#loops][index] = layout end
% end
% loops[#loops + 1] = false
// Each step takes ${lanes} pixels of ${channels} channels, which is ${channels} whole vectors, so every shuffle is fixed.
// The output is dense.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = group_number() * ${kernel.run * lanes};
    const uint end = min(job.count, first + ${kernel.run * lanes});
    const int ${listed(inputs, "@_pixel = @_info.delta[0], @_channel = @_info.delta[7]")};
    const bool streams = job.stream && ${memory("is_aligned", output, lanes)}(out);
#pragma nounroll
    for (uint i = first; i < end;) {
        global ${output.storage} *destination = out + i * ${channels};
        int left = (divide(i, job.period[1]) + 1) * job.inner - i;
        const int pixels = min((uint)left, end - i) / ${lanes} * ${lanes}, left_after = left - pixels;
        if (pixels == 0) {
            % include("map/pixel_singles.cl")
            i += ${lanes};
            continue;
        }
        % include("common/locate.cl", { operands = inputs, index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        i += pixels;
% for _, input in ipairs(family.moves and {} or inputs) do
        ${input.type.storage} ${input.name}_pattern[${channels * lanes}];
#pragma clang loop vectorize(disable) unroll(disable)
        for (int at = 0; ${input.name}_pixel == 0 && at < ${channels * lanes}; at++) {
            ${input.name}_pattern[at] = ${input.name}[${input.name}_at + at % ${channels} * ${input.name}_channel];
        }
% end
% for number, known in ipairs(loops) do
%   local tests = {}
%   for index, layout in ipairs(known or {}) do tests[index] = has_pixel_layout(inputs[index].name, layout, channels) end
        ${number > 1 and "} else " or ""}${known and ("if (%s) "):format(table.concat(tests, " && ")) or ""}{
#pragma nounroll
            for (; left > left_after; left -= ${lanes}, destination += ${channels * lanes}) {
                % include("map/pixel_inputs.cl", { known = known })
                if (streams) {
%   for part = 0, channels - 1 do
                    ${memory("stream", output, lanes)}(destination + ${part * lanes}, result${part});
%   end
                } else {
%   for part = 0, channels - 1 do
                    ${store("destination + " .. part * lanes, "result" .. part, output, lanes)};
%   end
                }
                ${listed(inputs, "@_at += " .. lanes .. " * (uint)@_pixel")};
            }
% end
        }
    }
}
