// A work-group reads a tile in an input's order, and writes the results in the output's order from local memory.
// A work-item's ${unroll} offsets are the same in every tile, so it finds them once. One that lies past the tile
// repeats an earlier element, which is quicker than a test. The next tile's loads are in flight while one is written.
% takes(step, operands, out, inputs, unroll)
% local function each_slot(body)
#pragma unroll
        for (uint k = 0; k < ${unroll}; k++) {
            % body()
        }
% end
% -- A sum that may wrap keeps compilers from widening every offset to two registers.
% local function element(operand, tile) return operand:with("@[(int)((uint)" .. tile .. " + @_offsets[k])]") end
% local function fetch(tile)
        const uint next = ${tile};
        % include("map/tile_start.cl", { operands = operands, tile = "next", suffix = "_tile" })
        out_next = out_tile;
        if (next < job.tiles) {
            % each_slot(function()
%   for _, input in ipairs(inputs) do
                ${input}_values[k] = ${element(input, "@_tile")};
%   end
            % end)
        }
% end
% kernel(function()
    // Each 32 elements are followed by a gap, so that a column spreads over the banks.
    local ${out.size < 4 and "uint" or out.storage} buffered[GROUP * ${unroll} * 33 / 32];
    uint ${listed(operands, "@_offsets[" .. unroll .. "]")}, places[${unroll}], sources[${unroll}];
% -- Mesa does not unroll a loop this long, and would keep these arrays in scratch memory.
% for k = 0, unroll - 1 do
    {
        const uint slot = min(${plus("item_number()", k, "GROUP")}, job.count - 1);
        % include("map/tile_slot.cl", { out = out, inputs = inputs })
%   for _, operand in ipairs(operands) do
        ${operand}_offsets[${k}] = ${operand}_at;
%   end
        places[${k}] = place_at + (place_at >> 5);
        sources[${k}] = slot + (slot >> 5);
    }
% end

    const uint groups = get_num_groups(0) * get_num_groups(1);
%   for _, input in ipairs(inputs) do
    ${input.storage} ${input}_values[${unroll}];
%   end
    uint out_next;
    {
        % fetch("group_number()")
    }
#pragma nounroll
    for (uint tile = group_number(); tile < job.tiles; tile += groups) {
        barrier(CLK_LOCAL_MEM_FENCE);
        % each_slot(function()
            buffered[places[k]] = ${apply(step, 1, listed(inputs, "@_values[k]"))};
        % end)
        const uint target = out_next;
        % fetch("tile + groups")
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        % each_slot(function()
            ${element(out, "target")} = buffered[sources[k]];
        % end)
    }
% end)
