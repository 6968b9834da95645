// The innermost axis is kept and holds at least a vector, so each lane owns an output. A work-item holds up to ${tile}
// vectors of sums, so that it reads long stretches of each row. A row's last vector is moved back to fit, and some
// outputs are then written twice with the same bits.
% takes(family, step, operands, inputs, lanes, unroll, tile, profile)
% local reduction, kept, reduced = family.reduction, walks(limits.KILN_FAST_RANK)
% local sums, indexed = accumulator(reduction.lane, lanes), reduction.rule == "index"
% local function add_rows(count, row)
        for (uint slot = 0; slot < slots; slot++) {
%   for u = 0, count - 1 do
%     for _, input in ipairs(inputs) do
            const ${input.vector} ${input}_${u} = ${load_columns(input, "@ + @_columns[slot] + @_at" .. u)};
%     end
%   end
%   for u = 0, count - 1 do
            const ${vector(reduction.lane, lanes)} x${u} = ${apply(step, lanes, listed(inputs, "@_" .. u))};
%   end
            % add_several(sums, "&sums[slot]", count, row)
        }
% end
%
% kernel(function()
    if (group_number() >= job.tasks) {
        return;
    }
    const uint split = divide(group_number(), job.by_tiles), tile = group_number() - split * job.tiles;
    const uint begin = split * job.chunk, end = min(job.length, begin + job.chunk);
    const uint first = tile * job.tile_vectors, slots = min(job.tile_vectors, job.vectors - first);
    ${sums}_sum sums[${tile}];
    long ${listed(operands, "@_columns[" .. tile .. "]")};
%   if indexed then
    uint columns[${tile}];
%   end
    for (uint slot = 0; slot < slots; slot++) {
        const uint row = divide(first + slot, job.by_row_vectors);
        const uint column = min((first + slot - row * job.row_vectors) * ${lanes}, job.row_length - ${lanes});
        const uint output = row * job.row_length + column;
        % relocate(kept, operands, "output", "_columns[slot]")
        sums[slot] = ${empty_sum(sums, "begin")};
%   if indexed then
        columns[slot] = column;
%   end
    }

    const uint rounds = (end - begin) / ${unroll};
%   if indexed then
    // Indices must rise, so a round takes neighbouring rows.
    const uint gap = 1, advance = ${unroll};
%   else
    // Short rows that are neighbours would be read as one jumbled stream, so a round takes distant ones.
    const bool long_rows = abs(in1_info.delta[KILN_REDUCED_SLOT]) >= ${4 * profile.prefetch_bytes // inputs[1].size};
    const uint gap = long_rows ? 1 : rounds, advance = long_rows ? ${unroll} : 1;
%   end
#pragma nounroll
    for (uint round = 0, r = begin; round < rounds; round++, r += advance) {
%   for u = 0, unroll - 1 do
        const uint r${u} = ${plus("r", u, "gap")};
        % locate(reduced, inputs, "r" .. u, "_at" .. u)
%   end
        % add_rows(unroll, function(u) return "r" .. u end)
    }
#pragma nounroll
    for (uint r = begin + rounds * ${unroll}; r < end; r++) {
        % locate(reduced, inputs, "r", "_at0")
        % add_rows(1, function() return "r" end)
    }

    for (uint slot = 0; slot < slots; slot++) {
        ${sums}_result result = ${sums}_settle(sums[slot]);
        % include("reduce/column_result.cl",
        %   { reduction = reduction, lanes = lanes, column = "columns[slot]", offset = "out_columns[slot]" })
    }
% end)
