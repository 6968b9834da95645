% -- Writes the sums of mma.cl or wgmma.cl. A work-item has two neighbouring sums in every block of 8 by 8, so results
% -- go through local memory, to be written in whole vectors. A split's partial sums are written as they are.
% -- Results of 32 bits take twice the room, so they go in two passes, each with every other block of 8 rows.
% -- Reads: sums[], self, lane, warp_row, warp_column, and the tile of layer/open_tile.cl.
% -- Declares nothing. Overwrites memory[].
% takes(tile, group)
% local passes = result_type.size // 2
% local pitch = passes * (tile.columns // 8 + 1)
% local function each_pair(first, body)
#pragma unroll
    for (int i = ${first}; i < ${tile.warp_rows // 8}; i += ${passes}) {
#pragma unroll
        for (int j = 0; j < ${tile.warp_columns // 8}; j++) {
            const int row = warp_row + i * 8 + (lane >> 2);
            const int column = warp_column + j * 8 + (lane & 3) * 2;
            ${SUM} *pair = sums[i / 2][j] + i % 2 * 2;
            % body()
        }
    }
% end
% local function buffer_pair()
%   if passes == 1 then
    ((local uint *)memory)[row * ${4 * pitch} + column / 2] = pack_pair(pair[0], pair[1]);
%   else
    ((local ${sum_type(2)} *)memory)[(row / 16 * 8 + row % 8) * ${2 * pitch} + column / 2] =
        (${sum_type(2)})(pair[0], pair[1]);
%   end
% end
% for pass = 0, passes - 1 do
barrier(CLK_LOCAL_MEM_FENCE);
if (job.result.split_k > 1) {
    % each_pair(pass, function()
    global ${SUM} *first = ${partial_at("first_row + row", "first_column + column")};
    if (first_row + row <= last_row && first_column + column <= last_column) {
        first[0] = pair[0];
    }
    if (first_row + row <= last_row && first_column + column < last_column) {
        first[1] = pair[1];
    }
    % end)
} else {
    % each_pair(pass, buffer_pair)
}
barrier(CLK_LOCAL_MEM_FENCE);
if (job.result.split_k == 1) {
    % include("product/put_lines.cl", { tile = tile, group = group, pitch = pitch, pass = pass, passes = passes })
}
% end
barrier(CLK_LOCAL_MEM_FENCE);
