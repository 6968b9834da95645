// Each work-item transposes a ${tile} by ${tile} tile into private memory, block by block, and copies it out.
% takes(step, operands, out, lanes, tile, profile)
% assert(tile % lanes == 0)
% local block, line = math.min(lanes, 16 // out.size), profile.line_bytes // out.size
% -- A row of the tile is longer than its data, so that a column spreads over the cache's sets.
% local pitch = tile + line
% kernel(function()
    ${out.storage} tile[${tile} * ${pitch}] __attribute__((aligned(${profile.line_bytes})));
    % include("move/tile.cl", { operands = operands, side = tile })
    const int whole_width = width / ${lanes} * ${lanes}, whole_height = height / ${block} * ${block};

#pragma nounroll
    for (int y = 0; y < whole_height; y += ${block}) {
#pragma nounroll
        for (int x = 0; x < whole_width; x += ${lanes}) {
            if (x % ${line} == 0) {
%   for r = 0, block - 1 do
                fetch_ahead(in1 + (y + ${r + block}L) * in_pitch + x);
%   end
            }
%   for offset = 0, lanes - 1, block do
            % include("move/transpose_block.cl", { step = step, block = block, offset = offset, pitch = pitch })
%   end
        }
    }
#pragma nounroll
    for (int y = whole_width < (int)width ? 0 : whole_height; y < (int)height; y++) {
#pragma nounroll
        for (int x = y < whole_height ? whole_width : 0; x < (int)width; x++) {
            tile[x * ${pitch} + y] = ${apply(step, 1, "in1[y * in_pitch + x]")};
        }
    }

#pragma nounroll
    for (int x = 0; x < (int)width; x++) {
        global ${out.storage} *to = out + x * out_pitch;
        const ${out.storage} *from = tile + x * ${pitch};
        // Streaming pays only for whole cache lines, so those at the ends are fetched.
        const int first_line = job.stream ? (-(uint)(size_t)to & ${profile.line_bytes - 1}) / ${out.size} : 0;
        const int lines_end = job.stream ? first_line + ((int)height - first_line) / ${line} * ${line} : 0;
        if (first_line > 0 || lines_end < (int)height) {
            fetch_ahead(to + 8L * out_pitch);
            fetch_ahead(to + 8L * out_pitch + height - 1);
        }
        int y = 0;
#pragma clang loop vectorize(disable) unroll(disable)
        for (; y < min(first_line % ${lanes}, (int)height); y++) {
            to[y] = from[y];
        }
#pragma nounroll
        for (; y + ${lanes} <= (int)height; y += ${lanes}) {
            // The next tile arrives while this one is written.
            fetch_ahead(in1 + (long)x * in_pitch + ${tile} + y);
            const ${out.vector} turned = ((const ${out:memory("unaligned")} *)(from + y))->lanes;
            ${out:store("to + y", "turned", "y >= first_line && y < lines_end")};
        }
#pragma clang loop vectorize(disable) unroll(disable)
        for (; y < (int)height; y++) {
            to[y] = from[y];
        }
    }
% end)
