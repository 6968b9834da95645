% -- Writes the sums of mma.cl or wgmma.cl. A work-item has two neighbouring sums in every block of 8 by 8, so results
% -- go through local memory, to be written in whole vectors. A split's partial sums are written as they are.
% -- Reads: sums[], self, lane, warp_row, warp_column, and the tile of layer/open_tile.cl.
% -- Declares: column. Overwrites memory[].
% takes(tile, group)
% local per_row = tile.columns // 8
% local function each_pair(body)
#pragma unroll
    for (int i = 0; i < ${tile.warp_rows // 8}; i++) {
#pragma unroll
        for (int j = 0; j < ${tile.warp_columns // 8}; j++) {
            const int row = warp_row + i * 8 + (lane >> 2);
            const int column = warp_column + j * 8 + (lane & 3) * 2;
            float *pair = sums[i / 2][j] + i % 2 * 2;
            % body()
        }
    }
% end
% local function each_chunk(pragma, body)
#pragma ${pragma}
    for (int i = 0; i < ${tile.rows * per_row // group}; i++) {
        const int row = min(first_row + self / ${per_row} + i * ${group // per_row}, last_row);
        local const uint4 *chunk = memory + (row - first_row) * ${per_row + 1} + self % ${per_row};
        % locate_row("row")
        % find_rows()
        % body()
    }
% end
barrier(CLK_LOCAL_MEM_FENCE);
if (job.result.split_k > 1) {
    % each_pair(function()
    global float *first = ${partial_at("first_row + row", "first_column + column")};
    if (first_row + row <= last_row && first_column + column <= last_column) {
        first[0] = pair[0];
    }
    if (first_row + row <= last_row && first_column + column < last_column) {
        first[1] = pair[1];
    }
    % end)
} else {
    % each_pair(function()
    ((local uint *)memory)[row * ${4 * (per_row + 1)} + column / 2] = pack_pair(pair[0], pair[1]);
    % end)
}
barrier(CLK_LOCAL_MEM_FENCE);
const int column = first_column + self % ${per_row} * 8;
if (job.result.split_k == 1 && column <= last_column) {
    if (${takes_vectors(8)}) {
        % each_chunk("unroll 4", function()
        %   put_stored("as_ushort8(*chunk)", "column", 8)
        % end)
    } else {
        % each_chunk("nounroll", function()
#pragma nounroll
        for (int at = 0; at < min(job.result.columns - column, 8); at++) {
            % put_stored("((local const ushort *)chunk)[at]", "column + at", 1)
        }
        % end)
    }
}
barrier(CLK_LOCAL_MEM_FENCE);
