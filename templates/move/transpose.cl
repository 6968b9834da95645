% local type, side = family.output, lanes
% while 4 * side * side * type.size <= profile.tile_bytes do side = side * 2 end
% kernel.tile = side
% -- A row of the tile is one word longer than its data, so that a column spreads over the banks.
% local pitch, vectors = side + math.max(1, 4 // type.size), side // lanes
// Each work-group reads a ${side} by ${side} tile along the input's rows and writes it along the output's.
// The job's `inner` is the length of the output's rows, and `plane` that of the input's.
% include("common/entry.cl", { job = "kiln_map_job" })
    ${serial and "" or "local "}${type.storage} tile[${side} * ${pitch}];
    const uint across = (job.plane + ${side - 1}) / ${side}, along = (job.inner + ${side - 1}) / ${side};
    const uint strip = group_number() / across, plane = strip / along;
    if (plane >= job.count) {
        return;
    }
    const uint column = (group_number() - strip * across) * ${side}, row = (strip - plane * along) * ${side};
    const uint width = min(job.plane - column, ${side}u), height = min(job.inner - row, ${side}u);
    const int in_pitch = in1_info.delta[7], out_pitch = out_info.delta[6];
    % include("common/locate.cl", { index = "plane", to = "_at", walk = "map", levels = 5, declare = true })
    in1 += in1_at + (int)row * in_pitch + (int)column;
    out += out_at + (int)column * out_pitch + (int)row;

${serial and "#pragma nounroll" or "#pragma unroll 4"}
    for (uint slot = item_number(); slot < ${side * vectors}; slot += GROUP) {
        const int y = slot / ${vectors}, x = slot % ${vectors} * ${lanes};
        if (y < height && x + ${lanes} <= width) {
% if serial then
            fetch_ahead(in1 + (y + 8L) * in_pitch + x);
% end
            const ${vector(type, lanes)} loaded = ${load("in1 + y * in_pitch + x", type, lanes)};
            vstore${lanes}(loaded, 0, tile + y * ${pitch} + x);
        } else if (y < height) {
#pragma nounroll
            for (int rest = x; rest < (int)width; rest++) {
                tile[y * ${pitch} + rest] = in1[y * in_pitch + rest];
            }
        }
    }
% if not serial then
    barrier(CLK_LOCAL_MEM_FENCE);
% end
#pragma nounroll
    for (uint slot = item_number(); slot < width * ${vectors}; slot += GROUP) {
        const int x = slot / ${vectors}, y = slot % ${vectors} * ${lanes};
% if serial then
        // The next tile arrives while this one is written.
        fetch_ahead(in1 + (long)x * in_pitch + ${side} + y);
% end
        if (y + ${lanes} <= height) {
            ${serial and "" or "local "}const ${type.storage} *top = tile + y * ${pitch} + x;
            ${store("out + x * out_pitch + y", build(type, lanes, function(l) return ("top[%d]"):format(l * pitch) end), type, lanes, "job.stream")};
        } else {
#pragma nounroll
            for (int rest = y; rest < (int)height; rest++) {
                out[x * out_pitch + rest] = tile[rest * ${pitch} + x];
            }
        }
    }
}
