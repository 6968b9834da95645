% -- Filters a patch of four rows: down its columns into local memory, and then along the rows. A work-item takes the
% -- same element of each row, as one vector. A filter that is too wide for that memory is taken in pieces.
% takes(type_of, rank_of, depth, rows, columns, piece)
% assert(rows == 4)
% local type, result = type_of.image, type_of.output
% local function pixel(y, x, k) return commas(y, x, rank_of.image == 3 and k) end
% local part = depth > 2 and columns // 2 or columns
% while (part + piece) * depth * 16 >= local_bytes do
%   part, piece = part // 2, piece // 2
% end
% local slots = ("(%d + GROUP - 1) / GROUP"):format(part * depth)
% local function sum_down(is_inner)
#pragma unroll ${is_inner and 4 or 1}
for (int tap = 0; tap < kh + 3; tap++) {
    const int row = ${is_inner and "top + tap" or border_index("top + tap", "h", "border")};
    const float given = ${decode(("IMAGE(%s)"):format(pixel("row", "column", "i % " .. depth)), type, 1)};
    const float4 source = border == 0 && (column != x || row != top + tap) ? fill : given;
    weights = (float4)(tap < kh ? VERTICAL(tap) : 0, weights.s012);
%   if type.class == "float" then
    // A weight of 0 would not hide an infinity.
    sum = as_uint4(tap - (int4)(0, 1, 2, 3)) < (uint)kh ? ${fast_fma(4)}(weights, source, sum) : sum;
%   else
    sum = ${fast_fma(4)}(weights, source, sum);
%   end
}
% end
local float4 downs[${(part + piece) * depth}];
const float fill = ${as_pixel("value", type)};
const int y = band * 4, top = y - kh / 2, last = min((strip + 1) * ${columns}, w);
for (int first = strip * ${columns}; first < last; first += ${part}) {
    const int count = min(last - first, ${part}) * ${depth};
    float4 sums[${slots}] = {0};
    for (int done = 0; done < kw; done += ${piece}) {
        const int taps = min(kw - done, ${piece});
        for (int i = self; i < count + (taps - 1) * ${depth}; i += GROUP) {
            const int x = first + done - kw / 2 + i / ${depth}, column = ${border_index("x", "w", "border")};
            float4 weights = 0, sum = 0;
            if (top >= 0 && top + kh + 3 <= h) {
                % sum_down(true)
            } else {
                % sum_down(false)
            }
            downs[i] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
        for (int tap = 0; tap < taps; tap++) {
            const float4 weight = HORIZONTAL(done + tap);
#pragma unroll
            for (int slot = 0; slot < ${slots}; slot++) {
                const float4 down = downs[min(slot * GROUP + self, count - 1) + tap * ${depth}];
                sums[slot] = ${fast_fma(4)}(weight, down, sums[slot]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int slot = 0; slot < ${slots}; slot++) {
        const int i = slot * GROUP + self, x = first + i / ${depth};
% for row = 0, 3 do
        if (i < count && y + ${row} < h) {
            OUTPUT(${pixel(plus("y", row), "x", "i % " .. depth)}) = ${stored_pixel("sums[slot].s" .. row, result)};
        }
% end
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
