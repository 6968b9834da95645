% local type, side = family.output, lanes
% while 4 * side * side * type.size <= profile.tile_bytes do side = side * 2 end
% kernel.tile = side
% local block, line = math.min(lanes, 16 // type.size), 64 // type.size
% -- A row of the tile is longer than its data, so that a column spreads over the cache's sets.
% local pitch = side + line
% -- Each stage interleaves pairs of rows, in units twice as long as the last. The change of type
% -- also keeps the compiler from folding the stages into one costly shuffle.
% local function transpose_block(x)
%   local span, rows, columns, unit = 1, "row", { 0 }, nil
%   for r = 0, block - 1 do
                const ${vector(type, block)} row${r} = ${load(("in1 + (y + %d) * in_pitch + x + %d"):format(r, x), type, block)};
%   end
%   while span < block do
%     local count = block // span
%     unit = vector(types.integer(type.size * span, false), count)
%     for r = 0, block - 1 do
%       local pair, half = r % (block // 2) * 2, r // (block // 2)
                const ${unit} by${span}_${r} = (${unit})(${each(count, function(l) return lane(("as_%s(%s%d)"):format(unit, rows, pair + l % 2), (half * count + l) // 2, count) end)});
%     end
%     for at = 1, span do columns[span + at] = columns[at] + count // 2 end
%     rows, span = ("by%d_"):format(span), span * 2
%   end
%   for r = 0, block - 1 do
                *(${unit} *)(tile + (x + ${x + columns[r + 1]}) * ${pitch} + y) = ${rows}${r};
%   end
% end
// Each work-item transposes a ${side} by ${side} tile into private memory, in blocks of ${block} by ${block}, and copies it out.
// The job's `inner` is the length of the output's rows, and `plane` that of the input's.
% include("common/entry.cl", { job = "kiln_map_job" })
    ${type.storage} tile[${side} * ${pitch}] __attribute__((aligned(64)));
    % include("move/tile.cl", { side = side })
    const int whole_width = width / ${lanes} * ${lanes}, whole_height = height / ${block} * ${block};

#pragma nounroll
    for (int y = 0; y < whole_height; y += ${block}) {
#pragma nounroll
        for (int x = 0; x < whole_width; x += ${lanes}) {
            if (x % ${line} == 0) {
% for r = 0, block - 1 do
                fetch_ahead(in1 + (y + ${r + block}L) * in_pitch + x);
% end
            }
% for x = 0, lanes - 1, block do
            {
%   transpose_block(x)
            }
% end
        }
    }
#pragma nounroll
    for (int y = whole_width < (int)width ? 0 : whole_height; y < (int)height; y++) {
#pragma nounroll
        for (int x = y < whole_height ? whole_width : 0; x < (int)width; x++) {
            tile[x * ${pitch} + y] = in1[y * in_pitch + x];
        }
    }

#pragma nounroll
    for (int x = 0; x < (int)width; x++) {
        global ${type.storage} *to = out + x * out_pitch;
        const ${type.storage} *from = tile + x * ${pitch};
        // Streaming pays only for whole cache lines, so those at the ends are fetched.
        const int first_line = job.stream ? (-(uint)(size_t)to & 63) / ${type.size} : 0;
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
            fetch_ahead(in1 + (long)x * in_pitch + ${side} + y);
            ${store("to + y", ("((const unaligned_%s *)(from + y))->lanes"):format(vector(type, lanes)), type, lanes, "y >= first_line && y < lines_end")};
        }
#pragma clang loop vectorize(disable) unroll(disable)
        for (; y < (int)height; y++) {
            to[y] = from[y];
        }
    }
}
