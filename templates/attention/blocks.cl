// A work-item takes 16 queries, one in each lane, so that the softmax needs no work across lanes. It takes 64 keys at a
// time.
% takes(inputs, columns)
% local queries, keys, values = inputs[1], inputs[2], inputs[3]
% local function each_in_block(statement)
#pragma unroll
    for (int j = 0; j < BLOCK; j++) {
        ${statement}
    }
% end
% local function add_products(matrix)
%   return use("add_products_" .. matrix.type.name, "attention/add_products.cl", { type = matrix.type })
% end
% attention_kernel(function()
    float16 packed[${columns}], sums[${columns}], scores[64], running_max = ${first_max()};
    float16 running_sum = ${first_sum};
    const int16 own_queries = min(first_row + ${lane_numbers(types.i32, 16)}, (int16)last_row);
    for (int lane = 0; lane < 16; lane++) {
#pragma clang loop vectorize(disable)
        for (int at = 0; at < job.head_dim; at++) {
            ((float *)(packed + at))[lane] = ${element_of(queries, "min(first_row + lane, last_row)", "at")};
        }
    }
    for (int column = 0; column < ((job.result.columns + 7) & ~7); column++) {
        sums[column] = 0;
    }
    for (int start = first_key; start < end_key; start += 64) {
        const int count = min(end_key - start, 64);
        for (int first = 0; first < count; first += BLOCK) {
            % each_in_block("scores[first + j] = 0;")
            ${add_products(keys)}(scores + first, packed, job.head_dim,
                ${keys} + (start + first) * ${stride(keys, "x")},
                ${stride(keys, "column")}, ${stride(keys, "x")}, end_key - 1 - start - first);
        }
        float16 new_max = running_max;
        for (int at = 0; at < count; at++) {
            const int key = start + at;
            float16 score = ${scaled("scores[at]", 16)};
% if mask then
%   local type = has_bool_mask and types.i32 or types.f32
            const ${vector(type, 16)} mask = ${stride(mask, "x")} == 0 ? (${vector(type, 16)})${mask_at(0, "key")}
                : ${build(type, 16, function(at) return mask_at(lane("own_queries", at, 16), "key") end)};
%   if has_bool_mask then
            score = mask != 0 ? score : (float16)${fill};
%   else
            score += mask;
%   end
% end
            scores[at] = score = ${sees("own_queries", "(int16)key")} ? score : (float16)-INFINITY;
            new_max = ${larger("new_max", "score")};
        }
        const float16 base = ${base_of("new_max", 16)};
        const float16 rescale = ${exponential("running_max - base", 16)};
        running_max = new_max;
        running_sum *= rescale;
        for (int at = 0; at < count; at++) {
            scores[at] = ${exponential("scores[at] - base", 16)};
            running_sum += scores[at];
        }
        for (int first = 0; first < job.result.columns; first += BLOCK) {
            % each_in_block("sums[first + j] *= rescale;")
            ${add_products(values)}(sums + first, scores, count,
                ${values} + start * ${stride(values, "x")} + first * ${stride(values, "column")},
                ${stride(values, "x")}, ${stride(values, "column")}, last_column - first);
        }
    }
    const float16 gain = ${weighted(1, "running_sum", 16)};
    for (int column = 0; column < job.result.columns; column++) {
        sums[column] *= gain;
    }
    for (int query = first_row; query < min(first_row + 16, job.result.rows); query++) {
        % find_query("query")
% if guard == "nan" then
        const float16 running_sums = running_sum;
        if (${has_nan_weights("((const float *)&running_sums)[query - first_row]")}) {
            for (int column = 0; column < job.result.columns; column++) {
                ((float *)(sums + column))[query - first_row] = ${weighed_by_zero("column")};
            }
        }
% end
#pragma clang loop vectorize(disable)
        for (int column = 0; column < job.result.columns; column++) {
            % put("((const float *)(sums + column))[query - first_row]", "column", 1)
        }
    }
% end)
