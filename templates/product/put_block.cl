% -- Writes a work-item's `sums`, which are `rows` by `vectors` of `lanes`. `row_of` is an expression of i, and
% -- `column_of` of j. Reads: those sums, which it spoils, and the tile of layer/open_tile.cl. Declares nothing.
% takes(sums, rows, vectors, lanes, row_of, column_of)
% local function each_vector(before_row, body)
#pragma unroll
    for (int i = 0; i < ${rows}; i++) {
        const int row = min(${row_of}, last_row);
        % before_row()
#pragma unroll
        for (int j = 0; j < ${vectors}; j++) {
            if (${column_of} <= last_column) {
                % body()
            }
        }
    }
% end
if (job.result.split_k > 1 && job.result.columns % ${lanes} == 0) {
    % each_vector(function() end, function()
    *(global ${sum_type(lanes)} *)(${partial_at("row", column_of)}) = ${sums}[i][j];
    % end)
} else if (${takes_vectors(lanes)}) {
    % each_vector(function()
    %   locate_row("row")
    %   find_rows()
    % end, function()
    %   put(sums .. "[i][j]", column_of, lanes)
    % end)
} else {
    // Rows move up to the first place, so that the loop stays rolled and the sums stay in registers.
#pragma nounroll
    for (int i = 0; i < ${rows}; i++) {
        const int row = min(${row_of}, last_row);
        % locate_row("row")
#pragma unroll
        for (int j = 0; j < ${vectors}; j++) {
            ${sum_type(lanes)} rest = ${sums}[0][j];
#pragma nounroll
            for (int column = ${column_of}; column < min(${column_of} + ${lanes}, last_column + 1); column++) {
                % include("product/put_sum.cl", { row = "row", column = "column", total = "rest.s0" })
                rest = rest.s${("1234567"):sub(1, lanes - 1)}0;
            }
#pragma unroll
            for (int later = 1; later < ${rows}; later++) {
                ${sums}[later - 1][j] = ${sums}[later][j];
            }
        }
    }
}
