// Each work-item takes ${columns} columns of one query. It rescales its sums whenever it meets a higher score.
% takes(inputs, columns)
% local queries, keys, values = inputs[1], inputs[2], inputs[3]
% attention_kernel({}, function()
    const int query = first_row + self;
    if (query > last_row) {
        return;
    }
    float sums[${columns}] = {0}, running_max = ${first_max()}, running_sum = ${first_sum};
    for (int key = first_key; key < end_key; key++) {
        float product = 0;
        for (int at = 0; at < job.head_dim; at++) {
            product = ${multiply_add(element_of(queries, "query", "at"), element_of(keys, "key", "at"), "product", 1)};
        }
        const float score = ${score("product", "query", "key")};
        const float new_max = ${larger("running_max", "score")};
        const float base = ${base_of("new_max", 1)};
        const float rescale = ${exponential("running_max - base", 1)}, weight = ${exponential("score - base", 1)};
        running_max = new_max;
        running_sum = running_sum * rescale + weight;
#pragma unroll
        for (int j = 0; j < ${columns}; j++) {
            sums[j] = sums[j] * rescale + weight * ${element_of(values, "key", "min(first_column + j, last_column)")};
        }
    }
    % find_query("query")
#pragma nounroll
    for (int column = first_column; column < min(first_column + ${columns}, job.result.columns); column++) {
        % put_weighted("sums[0]", "running_sum", "column")
#pragma unroll
        for (int j = 1; j < ${columns}; j++) {
            sums[j - 1] = sums[j];
        }
    }
% end)
