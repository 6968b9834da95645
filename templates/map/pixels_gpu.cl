// Each work-item takes ${lanes} pixels of ${variant} channels, which is whole vectors, so every shuffle is fixed.
// The output is dense. Stores go through local memory, so that neighbouring work-items write neighbouring vectors.
% takes(family, step, out, inputs, lanes, variant)
% local channels, layouts = variant, family.moves and pixel_layouts.of_moves or pixel_layouts.of_maps
% local function spread_channels(input)
%   for channel = 0, channels - 1 do
                const ${input.storage} raw${channel} = ${input:with("@[" .. plus("@_at", channel, "@_channel") .. "]")};
%   end
%   for part = 0, channels - 1 do
%     local spread = input:build(function(l) return "raw" .. (part * lanes + l) % channels end)
                ${input}_${part} = ${input:pack(spread)};
%   end
% end
% local function keep_packed(input)
%   if input.carrier ~= input.vector then
#if ${has_clang_ptx()}
                // Or clang would undo the packing, and give each lane a register.
%     for part = 0, channels - 1 do
                ${hide_registers(input.parts, ("((uint *)&%s_%d)[#]"):format(input, part), { stays = true })};
%     end
#endif
%   end
% end
% local function load_input(input)
            ${input.carrier} ${each(channels, input:with("@_#"))};
%   branches(layouts, function(layout) return has_layout(input, layout, channels) end, function(layout)
%     if layout == pixel_layouts.each_channel then
%       spread_channels(input)
%     else
%       include("map/pixel_load.cl", { input = input, layout = layout, channels = channels })
%     end
%     keep_packed(input)
%   end)
% end
% kernel(function()
    const uint first = group_number() * (GROUP * ${lanes});
    const uint end = min(job.walk.count, first + GROUP * ${lanes});
%   for _, input in ipairs(inputs) do
    const int ${input:with("@_pixel = @_info.delta[0], @_channel = @_info.delta[KILN_CHANNEL_SLOT]")};
%   end
    local ${out.vector} tile[GROUP * ${channels}];
    const uint i = first + item_number() * ${lanes};
    if (i < end) {
        local ${out.storage} *destination = (local ${out.storage} *)(tile + item_number() * ${channels});
        % locate(pixels_walk(), inputs, "i", "_at")
        const int left = (divide(i, job.walk.period[1]) + 1) * job.row_length - i;
        if (left >= ${lanes}) {
            const bool roomy = left >= ${lanes + 4} && left + 4 <= job.row_length;
%   for _, input in ipairs(inputs) do
%     load_input(input)
%   end
%   for part = 0, channels - 1 do
            tile[${plus("item_number() * " .. channels, part)}] = ${apply(step, lanes, unpacked(inputs, "@_" .. part))};
%   end
        } else {
            % include("map/pixel_singles.cl",
            %   { step = step, inputs = inputs, lanes = lanes, channels = channels, pragma = "unroll" })
        }
    }
    // In place, a work-item overwrites what others have read, so global memory is ordered too.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint elements = first < end ? (end - first) * ${channels} : 0;
    out += first * ${channels};
%   for part = 0, channels - 1 do
    const uint slot${part} = ${plus("item_number()", part, "GROUP")};
    if (slot${part} < elements / ${lanes}) {
        ${out:store(("@ + slot%d * %d"):format(part, lanes), ("tile[slot%d]"):format(part))};
    }
%   end
    for (uint e = elements / ${lanes} * ${lanes} + item_number(); e < elements; e += GROUP) {
        out[e] = ((local ${out.storage} *)tile)[e];
    }
% end)
