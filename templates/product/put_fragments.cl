% -- Writes the sums of mma.cl or wgmma.cl. A work-item has two neighbouring sums in every block of 8 by 8, so results
% -- go through local memory, to be written in whole vectors. A split's partial sums are written as they are.
% -- Results of 32 bits take twice the room, so they go in two passes, each with every other block of 8 rows.
% -- Reads: sums[], self, lane, warp_row, warp_column, and the tile of layer/open_tile.cl.
% -- Declares: column. Overwrites memory[].
% takes(tile, group)
% local per_row, passes = tile.columns // 8, result_type.size // 2
% local pitch, rows_at_once = passes * (per_row + 1), group // per_row
% local function each_pair(first, increment, body)
#pragma unroll
    for (int i = ${first}; i < ${tile.warp_rows // 8}; i += ${increment}) {
#pragma unroll
        for (int j = 0; j < ${tile.warp_columns // 8}; j++) {
            const int row = warp_row + i * 8 + (lane >> 2);
            const int column = warp_column + j * 8 + (lane & 3) * 2;
            ${SUM} *pair = sums[i / 2][j] + i % 2 * 2;
            % body()
        }
    }
% end
% local function each_chunk(pass, pragma, body)
#pragma ${pragma}
    for (int i = 0; i < ${(tile.rows // passes + rows_at_once - 1) // rows_at_once}; i++) {
%   if passes == 1 then
        const int row = min(first_row + self / ${per_row} + i * ${rows_at_once}, last_row);
        local const uint4 *chunk = memory + (row - first_row) * ${pitch} + self % ${per_row};
%   else
        const int buffered_row = self / ${per_row} + i * ${rows_at_once};
        const int row = first_row + buffered_row / 8 * 16 + ${pass * 8} + buffered_row % 8;
        local const uint4 *chunk = memory + buffered_row * ${pitch} + self % ${per_row} * 2;
        if (buffered_row >= ${tile.rows // 2} || row > last_row) {
            break;
        }
%   end
        % locate_row("row")
        % find_rows()
        % body()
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
% local eight, one = "as_ushort8(*chunk)", "((local const ushort *)chunk)[at]"
% if passes == 2 then
%   eight = ("(%s8)(as_%s(chunk[0]), as_%s(chunk[1]))"):format(SUM, SUM4, SUM4)
%   one = ("((local const %s *)chunk)[at]"):format(SUM)
% end
const int column = first_column + self % ${per_row} * 8;
% for pass = 0, passes - 1 do
barrier(CLK_LOCAL_MEM_FENCE);
if (job.result.split_k > 1) {
    % each_pair(pass, passes, function()
    global ${SUM} *first = ${partial_at("first_row + row", "first_column + column")};
    if (first_row + row <= last_row && first_column + column <= last_column) {
        first[0] = pair[0];
    }
    if (first_row + row <= last_row && first_column + column < last_column) {
        first[1] = pair[1];
    }
    % end)
} else {
    % each_pair(pass, passes, buffer_pair)
}
barrier(CLK_LOCAL_MEM_FENCE);
if (job.result.split_k == 1 && column <= last_column) {
    if (${takes_vectors(8)}) {
        % each_chunk(pass, "unroll 4", function()
        %   put_stored(eight, "column", 8)
        % end)
    } else {
        % each_chunk(pass, "nounroll", function()
#pragma nounroll
        for (int at = 0; at < min(job.result.columns - column, 8); at++) {
            % put_stored(one, "column + at", 1)
        }
        % end)
    }
}
% end
barrier(CLK_LOCAL_MEM_FENCE);
