// One row times a matrix, which is read as ${tile.streams} streams.
% takes(inputs, tile, is_k_major)
% local input, weights = inputs[1], inputs[2]
% local function finish(column, total)
    const int image = 0, y = 0, x = 0;
    % include("product/put_sum.cl", { row = 0, column = column, total = total })
% end
% tile_kernel({}, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    const int end_column = min(first_column + ${tile.columns}, job.result.columns);
% if not is_k_major then
%   local start = "min(first_column + 16 * v, job.result.columns - 16)"
%   local function add_rows(count)
%     for row = 0, count - 1 do
        const ${SUM16} value${row} = ${widened_at(input, ("(k + %d) * %s"):format(row, stride(input, "column")), 1)};
%     end
        for (int v = 0; v < vectors; v++) {
            ${SUM16} sum = sums[v];
%     for row = 0, count - 1 do
%       local from = ("%s + (k + %d) * %s"):format(start, row, stride(weights, "channel"))
            fetch_ahead(in2 + (${from}) + ${tile.streams}L * ${stride(weights, "channel")});
            sum = ${multiply_add("value" .. row, widened_at(weights, from, 16), "sum", 16)};
%     end
            sums[v] = sum;
        }
%   end
    // The matrix is contiguous along its rows. A last vector of columns overlaps the one before it.
    const int vectors = (end_column - first_column + 15) / 16;
    ${SUM16} sums[${tile.columns // 16}];
    for (int v = 0; v < vectors; v++) {
        sums[v] = 0;
    }
    int k = k_begin;
    for (; k + ${tile.streams} <= k_end; k += ${tile.streams}) {
        % add_rows(tile.streams)
    }
    for (; k < k_end; k++) {
        % add_rows(1)
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int slot = 0; slot < vectors * 16; slot++) {
        const int v = slot / 16, column = ${start} + slot % 16;
        % finish("column", ("((const %s *)sums)[slot]"):format(SUM))
    }
% else
    // The matrix is contiguous along k.
    for (int first = first_column; first < end_column; first += ${tile.streams}) {
        ${SUM16} sums[${tile.streams}] = {${each(tile.streams, "(" .. SUM16 .. ")0")}};
        int k = k_begin;
        for (; k + 16 <= k_end; k += 16) {
            const ${SUM16} values = ${widened_at(input, "k", 16)};
#pragma unroll
            for (int j = 0; j < ${tile.streams}; j++) {
                const int column = min(first + j, last_column);
                fetch_ahead(in2 + column * ${stride(weights, "column")} + k / ${nbits and 8 // nbits.bits or 1} + 256);
                sums[j] = ${multiply_add("values", k_major_weights("column", "k", 16), "sums[j]", 16)};
            }
        }
        const ${SUM} totals[] = {${each(tile.streams, sum_of("sums[#]", 16))}};
#pragma nounroll
        for (int column = first; column < min(first + ${tile.streams}, end_column); column++) {
            ${SUM} total = totals[column - first];
            for (int rest = k; rest < k_end; rest++) {
                const ${SUM} weight = ${k_major_weights("column", "rest", 1)};
                total = ${multiply_add(widened_at(input, "rest", 1), "weight", "total", 1)};
            }
            % finish("column", "total")
        }
    }
% end
% end)
