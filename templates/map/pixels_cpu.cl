// Each iteration takes ${lanes} pixels of ${variant} channels, which is whole vectors, so every shuffle is fixed. The
// output is dense. The usual layouts each get a loop of their own, which saves testing them for each vector.
% takes(family, step, out, inputs, lanes, variant, run, profile)
% local channels, of = variant, pixel_layouts
% local layouts = family.moves and of.of_moves or of.of_maps
% -- Each loop lists the layouts that every input may have in it.
% local loops = family.moves and { { { of.reversed_channels } }, { { of.reversed_pixels } }, { { of.planes } } } or {}
% for _, others in ipairs(family.moves and {} or { { of.each_channel }, { of.each_pixel }, layouts }) do
%   loops[#loops + 1] = { others == layouts and layouts or { of.dense } }
%   for index = 2, #inputs do loops[#loops][index] = others end
% end
% if family.moves then
%   table.insert(loops, { layouts })
% end
%
% local function fetch(input, address)
%   for line = 0, (channels * lanes * input.size - 1) // profile.line_bytes do
                fetch_ahead(${plus(input:with(address), line * profile.line_bytes // input.size)});
%   end
% end
% local function load_input(input, layout)
%   if layout == of.each_channel then
%     for part = 0, channels - 1 do
                ${input}_${part} = ((${input:memory("unaligned")} *)${input}_pattern)[${part}].lanes;
%     end
%     return
%   elseif layout == of.dense or layout == of.reversed_channels then
%     fetch(input, plus("@ + @_at", profile.prefetch_bytes // input.size))
%   elseif layout == of.reversed_pixels then
                // Hardware follows rising addresses best, so the next row is fetched front to back.
                const long next_row = in1_info.delta[1] - ${channels} * (long)job.row_length;
                const long rising = next_row + ${channels} * ((int)job.row_length - 2 * left + 1);
%     local distance = profile.prefetch_bytes
                const long ahead = job.row_length <= ${8 * distance} ? rising : ${-distance};
%     fetch(input, "@ + @_at + ahead")
%   end
%   include("map/pixel_load.cl", { input = input, layout = layout, channels = channels })
% end
% local function is_loop_for(loop)
%   return each(#inputs, function(at) return has_layout(inputs[at + 1], loop[at + 1][1], channels) end, " && ")
% end
% local function pixel_loop(loop)
#pragma nounroll
            for (; left > left_after; left -= ${lanes}, destination += ${channels * lanes}) {
%   for index, input in ipairs(inputs) do
                ${input.vector} ${each(channels, input:with("@_#"))};
%     branches(loop[index], function(layout) return has_layout(input, layout, channels) end,
%       function(layout) load_input(input, layout) end)
%   end
%   for part = 0, channels - 1 do
                const ${out.vector} result${part} = ${apply(step, lanes, listed(inputs, "@_" .. part))};
%   end
                if (streams) {
%   for part = 0, channels - 1 do
                    ${out:memory("stream")}(${plus("destination", part * lanes)}, result${part});
%   end
                } else {
%   for part = 0, channels - 1 do
                    ${out:store(plus("destination", part * lanes), "result" .. part)};
%   end
                }
%   for _, input in ipairs(inputs) do
                ${input}_at += ${lanes} * (uint)${input}_pixel;
%   end
            }
% end
%
% kernel(function()
    const uint first = group_number() * ${run * lanes};
    const uint end = min(job.walk.count, first + ${run * lanes});
%   for _, input in ipairs(inputs) do
    const int ${input:with("@_pixel = @_info.delta[0], @_channel = @_info.delta[KILN_CHANNEL_SLOT]")};
%   end
    const bool streams = job.stream && ${out:memory("is_aligned")}(out);
#pragma nounroll
    for (uint i = first; i < end;) {
        global ${out.storage} *destination = out + i * ${channels};
        int left = (divide(i, job.walk.period[1]) + 1) * job.row_length - i;
        const int pixels = min((uint)left, end - i) / ${lanes} * ${lanes}, left_after = left - pixels;
        if (pixels == 0) {
            % include("map/pixel_singles.cl",
            %   { step = step, inputs = inputs, lanes = lanes, channels = channels, pragma = "nounroll" })
            i += ${lanes};
            continue;
        }
        % locate(pixels_walk(), inputs, "i", "_at")
        i += pixels;
%   for _, input in ipairs(family.moves and {} or inputs) do
        ${input.storage} ${input}_pattern[${channels * lanes}];
#pragma clang loop vectorize(disable) unroll(disable)
        for (int at = 0; ${input}_pixel == 0 && at < ${channels * lanes}; at++) {
            ${input}_pattern[at] = ${input}[${input}_at + at % ${channels} * ${input}_channel];
        }
%   end
        % branches(loops, is_loop_for, pixel_loop)
    }
% end)
