// Each work-group reads a ${tile} by ${tile} tile along the input's rows, and writes it along the output's.
% takes(step, operands, out, inputs, lanes, tile)
% assert(tile % lanes == 0)
% -- A row of the tile is one word longer than its data, so that a column spreads over the banks.
% local pitch, vectors = tile + math.max(1, 4 // out.size), tile // lanes
% kernel(function()
    local ${out.storage} tile[${tile} * ${pitch}];
    % include("move/tile.cl", { operands = operands, side = tile })

#pragma unroll 4
    for (uint slot = item_number(); slot < ${tile * vectors}; slot += GROUP) {
        const int y = slot / ${vectors}, x = slot % ${vectors} * ${lanes};
        if (y < height && x + ${lanes} <= width) {
            const ${out.vector} loaded = ${apply(step, lanes, inputs[1]:load("@ + y * in_pitch + x"))};
            vstore${lanes}(loaded, 0, tile + y * ${pitch} + x);
        } else if (y < height) {
#pragma nounroll
            for (int rest = x; rest < (int)width; rest++) {
                tile[y * ${pitch} + rest] = ${apply(step, 1, "in1[y * in_pitch + rest]")};
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
    for (uint slot = item_number(); slot < width * ${vectors}; slot += GROUP) {
        const int x = slot / ${vectors}, y = slot % ${vectors} * ${lanes};
        if (y + ${lanes} <= height) {
            local const ${out.storage} *top = tile + y * ${pitch} + x;
            const ${out.vector} turned = ${out:build(function(l) return ("top[%d]"):format(l * pitch) end)};
            ${out:store("@ + x * out_pitch + y", "turned")};
        } else {
#pragma nounroll
            for (int rest = y; rest < (int)height; rest++) {
                out[x * out_pitch + rest] = tile[rest * ${pitch} + x];
            }
        }
    }
    // Without it, PoCL miscompiles the branches after the last barrier.
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
