% -- Filters a patch, a row at a time: down its columns, and then along the row. Both passes treat a row as flat.
% takes(type_of, rank_of, is_dense, depth, rows, columns, piece)
% local type, result, block = type_of.image, type_of.output, 4
% local function pixel(y, x, k) return commas(y, x, rank_of.image == 3 and k) end
% local function each_block(count, body)
for (int from = 0; from < ${count}; from += ${16 * block}) {
    const int i = min(from, ${count} - ${16 * block});
    % body()
}
% end
% -- The commonest windows get copies of a pass, with their loops unrolled.
% local function by_taps(count, is_usual, body)
%   branches({ 3, 5, false }, function(taps) return ("%s == %s && %s"):format(count, taps, is_usual) end, body)
% end
const float fill = ${as_pixel("value", type)};
const int first = strip * ${columns}, count = min(w - first, ${columns}) * ${depth};
const int blocks = (count + ${16 * block - 1}) & -${16 * block};
float downs[${(columns + piece) * depth + 16 * block}] __attribute__((aligned(64)));
float sums[${columns * depth + 16 * block}] __attribute__((aligned(64)));
for (int y = band * ${rows}; y < min((band + 1) * ${rows}, h); y++) {
    const int top = y - kh / 2;
    for (int done = 0; done < max(kw, 1); done += ${piece}) {
        const int taps = min(kw - done, ${piece}), left = first + done - kw / 2;
        const int length = count + max(taps - 1, 0) * ${depth};
        // The elements from `low` to `high` lie in the image, and are enough for vectors.
        const int low = clamp(-left, 0, length / ${depth}) * ${depth};
        const int inner = clamp(w - left, 0, length / ${depth}) * ${depth} - low;
        const int high = ${is_dense("image", rank_of.image - 1)} && inner >= ${16 * block} ? low + inner : low;
        % by_taps("kh", "top >= 0 && top + kh <= h", function(known)
        % each_block("high - low", function()
        float16 ${each(block, "sum# = 0")};
#pragma ${known and "unroll" or "nounroll"}
        for (int tap = 0; tap < ${known or "kh"}; tap++) {
            const float16 weight = VERTICAL(tap);
            int row = top + tap;
        % if not known then
            if ((uint)row >= (uint)h && border == 0) {
        %   for v = 0, block - 1 do
                sum${v} = ${fast_fma(16)}(weight, (float16)fill, sum${v});
        %   end
                continue;
            }
            row = (uint)row < (uint)h ? row : ${border_index("row", "h", "border")};
        % end
            global const ${type.storage} *source = &IMAGE(${pixel("row", "max(left, 0)", 0)}) + i;
            fetch_ahead(source + ${columns * depth});
        %   for v = 0, block - 1 do
            sum${v} = ${fast_fma(16)}(weight, ${decode_pixels(load(plus("source", 16 * v), type, 16), type)}, sum${v});
        %   end
        }
        %   for v = 0, block - 1 do
        ${peek(plus("downs + low + i", 16 * v), types.f32, 16)} = sum${v};
        %   end
        % end)
        % end)
        for (int rest = 0; rest < length - (high - low); rest += ${depth}) {
            const int i = rest < low ? rest : rest + (high - low), x = left + i / ${depth};
            const int column = ${border_index("x", "w", "border")};
            float sum[${depth}] = {0};
            for (int tap = 0; tap < kh; tap++) {
                const bool is_filled = border == 0 && (column != x || (uint)(top + tap) >= (uint)h);
                const int row = ${border_index("top + tap", "h", "border")};
                for (int k = 0; k < ${depth}; k++) {
                    const float given = ${decode(("IMAGE(%s)"):format(pixel("row", "column", "k")), type, 1)};
                    sum[k] = ${fast_fma(1)}(VERTICAL(tap), is_filled ? fill : given, sum[k]);
                }
            }
            for (int k = 0; k < ${depth}; k++) {
                downs[i + k] = sum[k];
            }
        }
        // Stale values could be denormals, which are slow.
        for (int i = length; i < length + blocks - count; i++) {
            downs[i] = 0;
        }
        % by_taps("kw", "true", function(known)
        % each_block("blocks", function()
        %   for v = 0, block - 1 do
        float16 sum${v} = done > 0 ? *(float16 *)(${plus("sums + i", 16 * v)}) : 0;
        %   end
#pragma ${known and "unroll" or "nounroll"}
        for (int tap = 0; tap < ${known or "taps"}; tap++) {
            const float16 weight = HORIZONTAL(done + tap);
        %   for v = 0, block - 1 do
            %   local down = peek(plus("downs + i + tap * " .. depth, 16 * v), types.f32, 16)
            sum${v} = ${fast_fma(16)}(weight, ${down}, sum${v});
        %   end
        }
        %   for v = 0, block - 1 do
        *(float16 *)(${plus("sums + i", 16 * v)}) = sum${v};
        %   end
        % end)
        % end)
    }
    int i = 0;
% if result == types.u8 or result.compute == types.f32 then
    for (; ${is_dense("output", rank_of.image - 1)} && i + 16 <= count; i += 16) {
        const ${vector(result, 16)} raw = ${encode_pixels("*(float16 *)(sums + i)", result)};
        ${store(("&OUTPUT(%s) + i"):format(pixel("y", "first", 0)), "raw", result, 16)};
    }
% end
#pragma clang loop vectorize(disable) unroll(disable)
    for (; i < count; i++) {
        OUTPUT(${pixel("y", "first + i / " .. depth, "i % " .. depth)}) = ${stored_pixel("sums[i]", result)};
    }
}
