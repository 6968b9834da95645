// A work-item takes 32 queries, one in each lane of two vectors, so that the softmax needs no work across lanes. It
// takes 64 keys at a time.
% takes(inputs, columns)
% local queries, keys, values = inputs[1], inputs[2], inputs[3]
% local function each_in_block(statement)
#pragma unroll
    for (int j = 0; j < 2 * BLOCK; j++) {
        ${statement}
    }
% end
% local function add_products(matrix)
%   return use("add_products_" .. matrix.type.name, "attention/add_products.cl", { type = matrix.type })
% end
% -- Reads `count` columns of the 16 rows of a `side`.
% local function to_lanes(operand, column, count, vectors, by_vector)
%   local by_row, by_column = stride(operand, "x"), stride(operand, "column")
    const int row = min(first_row + 16 * side, last_row);
    ${rows_to_lanes(operand)}(${operand} + (row * ${by_row} + ${column} * ${by_column}), ${by_row}, last_row - row,
        ${by_column}, ${count}, ${vectors}, ${by_vector});
% end
% attention_kernel({}, function()
    float16 packed[${columns}][2], sums[${columns}][2], scores[64][2], rescale[2];
    float16 running_max[2] = {${each(2, first_max())}}, running_sum[2] = {${each(2, first_sum)}};
    for (int side = 0; side < 2; side++) {
        % to_lanes(queries, 0, "job.head_dim", "packed[0] + side", 2)
    }
    for (int column = 0; column < ((job.result.columns + 7) & ~7); column++) {
        sums[column][0] = sums[column][1] = 0;
    }
    for (int start = first_key; start < end_key; start += 64) {
        const int count = min(end_key - start, 64);
        for (int first = 0; first < count; first += BLOCK) {
            % each_in_block("scores[first + j / 2][j % 2] = 0;")
            ${add_products(keys)}(scores + first, packed, job.head_dim,
                ${keys} + (start + first) * ${stride(keys, "x")},
                ${stride(keys, "column")}, ${stride(keys, "x")}, end_key - 1 - start - first);
        }
#pragma nounroll
        for (int side = 0; side < 2; side++) {
            const int16 own_queries = min(first_row + 16 * side + ${lane_numbers(types.i32, 16)}, (int16)last_row);
% if mask then
            float16 masks[64];
            % to_lanes(mask, "start", "count", "masks", 1)
% end
            float16 new_max = running_max[side];
            for (int at = 0; at < count; at++) {
                const int key = start + at;
                float16 score = ${scaled("scores[at][side]", 16)};
% if has_bool_mask then
                score = masks[at] != 0 ? score : (float16)${fill};
% elseif mask then
                score += masks[at];
% end
                scores[at][side] = score = ${sees("own_queries", "(int16)key")} ? score : (float16)-INFINITY;
                new_max = ${larger("new_max", "score")};
            }
            const float16 base = ${base_of("new_max", 16)};
            rescale[side] = ${exponential("running_max[side] - base", 16)};
            running_max[side] = new_max;
            float16 total = running_sum[side] * rescale[side];
            for (int at = 0; at < count; at++) {
                scores[at][side] = ${exponential("scores[at][side] - base", 16)};
                total += scores[at][side];
            }
            running_sum[side] = total;
        }
        for (int first = 0; first < job.result.columns; first += BLOCK) {
            % each_in_block("sums[first + j / 2][j % 2] *= rescale[j % 2];")
            ${add_products(values)}(sums + first, scores, count,
                ${values} + start * ${stride(values, "x")} + first * ${stride(values, "column")},
                ${stride(values, "x")}, ${stride(values, "column")}, last_column - first);
        }
    }
    const bool takes_vectors = ${takes_vectors(16)};
    for (int side = 0; side < 2; side++) {
        const int top = first_row + 16 * side, count = min(job.result.rows - top, 16);
        const float16 gain = ${weighted(1, "running_sum[side]", 16)};
        for (int column = 0; column < job.result.columns; column++) {
            sums[column][side] *= gain;
        }
% if guard == "nan" then
        for (int lane = 0; lane < count; lane++) {
            if (${has_nan_weights("((const float *)(running_sum + side))[lane]")}) {
                for (int column = 0; column < job.result.columns; column++) {
                    ((float *)(sums[column] + side))[lane] = ${weighed_by_zero("column")};
                }
            }
        }
% end
        for (int next = 0; takes_vectors && next < job.result.columns; next += 16) {
            const int column = min(next, job.result.columns - 16);
            uint16 lines[16] = {${each(16, "as_uint16(sums[column + #][side])")}};
            ${transposed("lines")};
#pragma nounroll
            for (int lane = 0; lane < count; lane++) {
                % find_query("top + lane")
                % put("as_float16(lines[lane])", "column", 16)
            }
        }
        for (int lane = 0; !takes_vectors && lane < count; lane++) {
            % find_query("top + lane")
#pragma clang loop vectorize(disable)
            for (int column = 0; column < job.result.columns; column++) {
                % put("((const float *)(sums[column] + side))[lane]", "column", 1)
            }
        }
    }
% end)
