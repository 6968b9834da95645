// A work-group takes 16 queries, eight work-items to each, and some keys at a time. Keys and values take turns in one
// tile.
% takes(inputs, columns)
% local queries, keys, values, pitch, vectors = inputs[1], inputs[2], inputs[3], columns // 4 + 1, columns // 32
% local own_keys = columns > 128 and 2 or 4
% local block, OWN = 8 * own_keys, sum_type(own_keys)
% local function fetch(target, operand, first, count, end_row, width)
#pragma unroll 8
    for (int at = self; at < ${count * columns}; at += GROUP) {
        const int row = ${first} + at / ${columns}, column = at % ${columns};
        ((local float *)${target}[at / ${columns}])[column] =
            row < ${end_row} && column < ${width} ? ${element_of(operand, "row", "column")} : 0;
    }
% end
% attention_kernel(function()
    local float4 query_tile[16][${pitch}], shared_tile[${block}][${pitch}];
    local ${OWN} scores[16][9], weights[16][9];
    const int own = self / 8, member = self % 8, query = min(first_row + own, last_row);
    float4 sums[${vectors}] = {${each(vectors, "(float4)0")}};
    float running_max = ${first_max()}, running_sum = ${first_sum};
    % fetch("query_tile", queries, "first_row", 16, "job.result.rows", "job.head_dim")
    for (int start = first_key; start < end_key; start += ${block}) {
        % fetch("shared_tile", keys, "start", block, "end_key", "job.head_dim")
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 products[${own_keys}] = {${each(own_keys, "(float4)0")}};
#pragma unroll 8
        for (int at = 0; at < ${columns // 4}; at++) {
% for j = 0, own_keys - 1 do
%   local product, key = ("products[%d]"):format(j), ("shared_tile[member + %d][at]"):format(8 * j)
            ${product} = ${multiply_add("query_tile[own][at]", key, product, 4)};
% end
        }
% for j = 0, own_keys - 1 do
        const float product${j} = ${sum_of(("products[%d]"):format(j), 4)};
        const float score${j} = ${score("product" .. j, "query", ("(start + member + %d)"):format(8 * j))};
% end
        const ${OWN} own_scores = ${build(types.f32, own_keys, "score#")};
        scores[own][member] = own_scores;
        barrier(CLK_LOCAL_MEM_FENCE);
        % fetch("shared_tile", values, "start", block, "end_key", "job.result.columns")
        ${OWN} maxima = running_max;
#pragma unroll
        for (int other = 0; other < 8; other++) {
            maxima = fmax(maxima, scores[own][other]);
        }
        const float2 two = ${own_keys == 4 and "fmax(maxima.lo, maxima.hi)" or "maxima"};
        const float new_max = fmax(two.lo, two.hi);
        const float base = ${base_of("new_max", 1)};
        const float rescale = ${exponential("running_max - base", 1)};
        running_max = new_max;
        weights[own][member] = ${exponential("own_scores - base", own_keys)};
        barrier(CLK_LOCAL_MEM_FENCE);
        running_sum *= rescale;
% for v = 0, vectors - 1 do
        sums[${v}] *= rescale;
% end
#pragma unroll 4
        for (int other = 0; other < 8; other++) {
            const ${OWN} its_weights = weights[own][other];
            running_sum += ${sum_of("its_weights", own_keys)};
% for at = 0, own_keys * vectors - 1 do
%   local sum, value = ("sums[%d]"):format(at // own_keys),
%     ("shared_tile[other + %d][member + %d]"):format(at % own_keys * 8, at // own_keys * 8)
            ${sum} = ${multiply_add("(float4)its_weights.s" .. at % own_keys, value, sum, 4)};
% end
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
% for v = 0, vectors - 1 do
    query_tile[own][member + ${8 * v}] = ${weighted(("sums[%d]"):format(v), "running_sum", 4)};
% end
    barrier(CLK_LOCAL_MEM_FENCE);
    % find_query("query")
    for (int column = member; first_row + own <= last_row && column <= last_column; column += 8) {
        float result = ((local const float *)query_tile[own])[column];
% if guard == "nan" then
        if (${has_nan_weights("running_sum")}) {
            result = ${weighed_by_zero("column")};
        }
% end
        % put("result", "column", 1)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
