% -- Adds the products of one `stage` to each warp's sums, with mma.sync.
% takes(shape, input, weights, place)
% local down, across = shape.high // 16, shape.wide // 16
#pragma unroll
for (int step = 0; step < ${shape.depth // 16}; step++) {
    uint4 values[${down}];
#pragma unroll
    for (int i = 0; i < ${down}; i++) {
        values[i] = load_fragments(${place(input, "warp_row + i * 16 + (lane & 15)", "step * 2 + (lane >> 4)")});
    }
#pragma unroll
    for (int j = 0; j < ${across}; j++) {
% if weights.is_deep then
%   local line = "warp_column + j * 16 + (lane & 7) + (lane >> 4) * 8"
        const uint4 pair = load_fragments(${place(weights, line, "step * 2 + (lane >> 3 & 1)")});
% else
%   local chunk = "warp_column / 8 + j * 2 + (lane >> 4)"
        const uint4 pair = load_transposed(${place(weights, "step * 16 + (lane & 15)", chunk)});
% end
#pragma unroll
        for (int i = 0; i < ${down}; i++) {
            mma(sums[i][2 * j], values[i], pair.lo);
            mma(sums[i][2 * j + 1], values[i], pair.hi);
        }
    }
}
