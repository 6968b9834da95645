% local type, side = family.output, lanes
% while 4 * side * side * type.size <= profile.tile_bytes do side = side * 2 end
% kernel.tile = side
% -- A row of the tile is one word longer than its data, so that a column spreads over the banks.
% local pitch, vectors = side + math.max(1, 4 // type.size), side // lanes
// Each work-group reads a ${side} by ${side} tile along the input's rows and writes it along the output's.
// The job's `inner` is the length of the output's rows, and `plane` that of the input's.
% include("common/entry.cl", { job = "kiln_map_job" })
    local ${type.storage} tile[${side} * ${pitch}];
    % include("move/tile.cl", { side = side })

#pragma unroll 4
    for (uint slot = item_number(); slot < ${side * vectors}; slot += GROUP) {
        const int y = slot / ${vectors}, x = slot % ${vectors} * ${lanes};
        if (y < height && x + ${lanes} <= width) {
            const ${vector(type, lanes)} loaded = ${load("in1 + y * in_pitch + x", type, lanes)};
            vstore${lanes}(loaded, 0, tile + y * ${pitch} + x);
        } else if (y < height) {
#pragma nounroll
            for (int rest = x; rest < (int)width; rest++) {
                tile[y * ${pitch} + rest] = in1[y * in_pitch + rest];
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
    for (uint slot = item_number(); slot < width * ${vectors}; slot += GROUP) {
        const int x = slot / ${vectors}, y = slot % ${vectors} * ${lanes};
        if (y + ${lanes} <= height) {
            local const ${type.storage} *top = tile + y * ${pitch} + x;
            ${store("out + x * out_pitch + y", build(type, lanes, function(l) return ("top[%d]"):format(l * pitch) end), type, lanes)};
        } else {
#pragma nounroll
            for (int rest = y; rest < (int)height; rest++) {
                out[x * out_pitch + rest] = tile[rest * ${pitch} + x];
            }
        }
    }
}
