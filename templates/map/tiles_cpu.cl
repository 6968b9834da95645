// A work-item lists each operand's offsets within a tile once, in the order of writing, and then gathers a run of
// tiles by those lists. It fetches each tile's lines while it works on the one before.
% takes(step, operands, out, inputs, lanes, tile)
% local vectors = tile // lanes + 1
% kernel(function()
    const uint groups = get_num_groups(0) * get_num_groups(1), batch = (job.tiles + groups - 1) / groups;
    const uint first = group_number() * batch, end = min(job.tiles, first + batch);
    int ${listed(operands, "@_offsets[" .. tile + lanes .. "]")}, ${listed(inputs, "@_ahead[" .. vectors .. "]")};
#pragma nounroll
    for (uint slot = 0; slot < job.count; slot++) {
        % include("map/tile_slot.cl", { out = out, inputs = inputs })
        out_offsets[slot] = out_at;
%   for _, input in ipairs(inputs) do
        ${input}_offsets[place_at] = ${input}_ahead[slot / ${lanes}] = ${input}_at;
%   end
    }
    // Lanes past the tile repeat its last element.
    for (uint slot = job.count; slot % ${lanes} != 0; slot++) {
        ${listed(operands, "@_offsets[slot] = @_offsets[slot - 1]", ", ")};
    }
    // Whether each vector of an operand can be loaded or stored whole.
    bool ${listed(operands, "@_whole[" .. vectors .. "]")};
#pragma nounroll
    for (uint slot = 0; slot < job.count; slot += ${lanes}) {
        const ${vector(types.i32, lanes)} numbers = ${lane_numbers(types.i32, lanes)};
%   for _, operand in ipairs(operands) do
%     local offsets = operand:with("@_offsets")
        ${operand}_whole[slot / ${lanes}] = all(vload${lanes}(0, ${offsets} + slot) == ${offsets}[slot] + numbers);
%   end
    }

#pragma nounroll
    for (uint tile = first; tile < end; tile++) {
        const uint next = tile + 1;
        % include("map/tile_start.cl", { operands = operands, tile = "tile", suffix = "_tile" })
        % include("map/tile_start.cl", { operands = operands, tile = "next", suffix = "_next" })
        global ${out.storage} *const target = out + out_tile;
%   for _, input in ipairs(inputs) do
        global const ${input.storage} *const ${input}_from = ${input} + ${input}_tile;
%   end
#pragma nounroll
        for (size_t slot = 0; slot < job.count; slot += ${lanes}) {
            const int ${listed(operands, "*const @_places = @_offsets + slot")};
%   for _, input in ipairs(inputs) do
            fetch_ahead(${input} + ${input}_next + ${input}_ahead[slot / ${lanes}]);
            const ${input.vector} ${input}_lanes = ${input}_whole[slot / ${lanes}]
                ? ${input:load("@_from + @_places[0]")} : ${input:build(input:with("@_from[@_places[#]]"))};
%   end
            fetch_ahead(out + out_next + out_places[${lanes - 1}]);
            const ${out.vector} result = ${apply(step, lanes, listed(inputs, "@_lanes"))};
            if (out_whole[slot / ${lanes}]) {
                ${out:store("target + out_places[0]", "result")};
            } else {
                % out:scatter("target", "result", function(l) return ("out_places[%d]"):format(l) end)
            }
        }
    }
% end)
