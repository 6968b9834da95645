% -- Adds one buffer's products in plain OpenCL C, to the same sums that tensor cores give each work-item. With it, any
% -- device can test the rest of mma.cl and wgmma.cl.
% -- Reads: buffer, lane, warp_row, warp_column, first_column, last_column. Declares nothing. Adds to sums[].
% takes(tile, input, weights)
% local function element(loader, line, place)
%   local operand, lanes = loader.is_decoded and input.operand or loader.operand, loader.lanes
%   local chunk = loader.buffered(line, ("%s / %d"):format(place, lanes))
%   return widened(("((local const %s *)(%s))[%s %% %d]"):format(operand.storage, chunk, place, lanes), operand, 1)
% end
#pragma nounroll
for (int i = 0; i < ${tile.warp_rows // 16}; i++) {
#pragma nounroll
    for (int at = 0; at < ${tile.warp_columns // 2}; at++) {
        const int row = warp_row + i * 16 + at / 2 % 2 * 8 + (lane >> 2);
        const int column = warp_column + at / 4 * 8 + (lane & 3) * 2 + at % 2;
        for (int k = 0; k < ${tile.k}; k++) {
            const ${SUM} value = ${centred_input(element(input, "row", "k"))};
% if weights.is_k_major then
            const ${SUM} weight = ${centred_weights(element(weights, "column", "k"), weights.column_of("column"), 1)};
% else
            const ${SUM} weight = ${element(weights, "k", "column")};
% end
            sums[i][at / 4][at % 4] += value * weight;
        }
    }
}
