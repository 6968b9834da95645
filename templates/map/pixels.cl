% local channels, output = variant, family.output
% local V = vector(output, lanes)
% kernel.run = 1
// Each work-item takes ${lanes} pixels of ${channels} channels, which is ${channels} whole vectors, so every shuffle is
// fixed. The output is dense. Stores go through local memory, so that neighbouring work-items write
// neighbouring vectors.
% include("common/entry.cl", { job = "kiln_map_job" })
    const uint first = group_number() * (GROUP * ${lanes});
    const uint end = min(job.count, first + GROUP * ${lanes});
    const int ${listed(inputs, "@_pixel = @_info.delta[0], @_channel = @_info.delta[7]")};
    local ${V} tile[GROUP * ${channels}];
    const uint i = first + item_number() * ${lanes};
    if (i < end) {
        local ${output.storage} *destination = (local ${output.storage} *)(tile + item_number() * ${channels});
        % include("common/locate.cl", { operands = inputs, index = "i", to = "_at", walk = "map", levels = 3, declare = true })
        const int left = (divide(i, job.period[1]) + 1) * job.inner - i;
        if (left >= ${lanes}) {
            % include("map/pixel_inputs.cl", { known = false })
% for part = 0, channels - 1 do
            tile[item_number() * ${channels} + ${part}] = result${part};
% end
        } else {
            % include("map/pixel_singles.cl")
        }
    }
    // In place, a work-item overwrites what others have read, so global memory is ordered too.
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const uint elements = first < end ? (end - first) * ${channels} : 0;
    out += first * ${channels};
% for part = 0, channels - 1 do
    if (item_number() + GROUP * ${part} < elements / ${lanes}) {
        ${store(("out + (item_number() + GROUP * %d) * %d"):format(part, lanes), ("tile[item_number() + GROUP * %d]"):format(part), output, lanes)};
    }
% end
    for (uint e = elements / ${lanes} * ${lanes} + item_number(); e < elements; e += GROUP) {
        out[e] = ((local ${output.storage} *)tile)[e];
    }
}
