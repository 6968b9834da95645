% -- Adds one buffer's products in plain OpenCL C, to the same sums that tensor cores give each work-item. With it, any
% -- device can test the rest of mma.cl and wgmma.cl.
% -- Reads: buffer, lane, warp_row, warp_column. Declares nothing. Adds to sums[].
% takes(tile, input, weights)
#pragma nounroll
for (int i = 0; i < ${tile.warp_rows // 16}; i++) {
#pragma nounroll
    for (int at = 0; at < ${tile.warp_columns // 2}; at++) {
        const int row = warp_row + i * 16 + at / 2 % 2 * 8 + (lane >> 2);
        const int column = warp_column + at / 4 * 8 + (lane & 3) * 2 + at % 2;
        for (int k = 0; k < ${tile.k}; k++) {
            const ushort value = ((local const ushort *)(${input.buffered("row", "k / 8")}))[k % 8];
% if weights.is_k_major then
            const ushort weight = ((local const ushort *)(${weights.buffered("column", "k / 8")}))[k % 8];
% else
            const ushort weight = ((local const ushort *)(${weights.buffered("k", "column / 8")}))[column % 8];
% end
            sums[i][at / 4][at % 4] += ${widened("value", input.operand, 1)} * ${widened("weight", weights.operand, 1)};
        }
    }
}
