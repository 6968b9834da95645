// One row times a matrix, which is read as ${unroll} streams.
% takes(inputs, tile, unroll, variant)
% local input, weights = inputs[1], inputs[2]
% local function finish(column, total)
    const int image = 0, y = 0, x = 0;
    % include("product/put_sum.cl", { row = 0, column = column, total = total })
% end
% tile_kernel({}, function()
    % include("product/part_range.cl", {})
    const int end_column = min(first_column + ${tile}, job.result.columns);
% if variant == 1 then
%   local start = "min(first_column + 16 * v, job.result.columns - 16)"
%   local function add_rows(count)
%     for row = 0, count - 1 do
        const float16 value${row} = ${floats_at(input, ("(term + %d) * %s"):format(row, stride(input, "column")), 1)};
%     end
        for (int v = 0; v < vectors; v++) {
            float16 sum = sums[v];
%     for row = 0, count - 1 do
%       local from = ("%s + (term + %d) * %s"):format(start, row, stride(weights, "channel"))
            fetch_ahead(in2 + (${from}) + ${unroll}L * ${stride(weights, "channel")});
            sum = ${multiply_add("value" .. row, floats_at(weights, from, 16), "sum", 16)};
%     end
            sums[v] = sum;
        }
%   end
    // The matrix is contiguous along its rows. A last vector of columns overlaps the one before it.
    const int vectors = (end_column - first_column + 15) / 16;
    float16 sums[${tile // 16}];
    for (int v = 0; v < vectors; v++) {
        sums[v] = 0;
    }
    int term = first_term;
    for (; term + ${unroll} <= end_term; term += ${unroll}) {
        % add_rows(unroll)
    }
    for (; term < end_term; term++) {
        % add_rows(1)
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (int slot = 0; slot < vectors * 16; slot++) {
        const int v = slot / 16, column = ${start} + slot % 16;
        % finish("column", "((const float *)sums)[slot]")
    }
% else
    // The matrix is contiguous along the sum.
    for (int first = first_column; first < end_column; first += ${unroll}) {
        float16 sums[${unroll}] = {${each(unroll, "(float16)0")}};
        int term = first_term;
        for (; term + 16 <= end_term; term += 16) {
            const float16 values = ${floats_at(input, "term", 16)};
#pragma unroll
            for (int j = 0; j < ${unroll}; j++) {
                const int from = min(first + j, last_column) * ${stride(weights, "column")} + term;
                fetch_ahead(in2 + from + 256);
                sums[j] = ${multiply_add("values", floats_at(weights, "from", 16), "sums[j]", 16)};
            }
        }
        const float totals[] = {${each(unroll, sum_of("sums[#]", 16))}};
#pragma nounroll
        for (int column = first; column < min(first + ${unroll}, end_column); column++) {
            float total = totals[column - first];
            for (int rest = term; rest < end_term; rest++) {
                const float weight = ${floats_at(weights, ("column * %s + rest"):format(stride(weights, "column")), 1)};
                total = ${multiply_add(floats_at(input, "rest", 1), "weight", "total", 1)};
            }
            % finish("column", "total")
        }
    }
% end
% end)
