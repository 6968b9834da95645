// A work-group takes 16 queries, eight work-items to each, and some keys at a time. Keys and values take turns in one
// tile.
% takes(inputs, columns)
% local queries, keys, values, pitch, vectors = inputs[1], inputs[2], inputs[3], columns // 4 + 1, columns // 32
% local own_keys = (columns > 128 or has_few_registers) and 2 or 4
% local block, OWN, V = 8 * own_keys, sum_type(own_keys), factor_type(4)
% local run, results = has_f16_factors and 4 or 1, has_f16_factors and "result_tile" or "query_tile"
% local function fetch(target, operand, first, count, end_row, width)
#pragma unroll 8
    for (int at = self; at < ${count * columns}; at += GROUP) {
        const int row = ${first} + at / ${columns}, column = at % ${columns};
        ((local ${factor_type(1)} *)${target}[at / ${columns}])[column] =
            row < ${end_row} && column < ${width} ? ${element_of(operand, "row", "column", factors_at)} : 0;
    }
% end
% attention_kernel({ reopens = true }, function()
    local ${V} query_tile[16][${pitch}], shared_tile[${block}][${pitch}];
% if has_f16_factors then
    local float4 result_tile[16][${pitch}];
% end
    local ${OWN} scores[16][9], weights[16][9];
    const int own = self / 8, member = self % 8, query = min(first_row + own, last_row);
    float4 sums[${vectors}] = {${each(vectors, "(float4)0")}};
    float running_max = ${first_max()}, running_sum = ${first_sum};
    % fetch("query_tile", queries, "first_row", 16, "job.result.rows", "job.head_dim")
    for (int start = first_key; start < end_key; start += ${block}) {
        % fetch("shared_tile", keys, "start", block, "end_key", "job.head_dim")
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 products[${own_keys}] = {${each(own_keys, "(float4)0")}};
#pragma unroll ${8 // run}
        for (int at = 0; at < ${columns // 4}; at += ${run}) {
% for j = 0, own_keys - 1 do
%   local function query_and_key(number)
%     local at = plus("at", number)
%     return ("query_tile[own][%s]"):format(at), ("shared_tile[member + %d][%s]"):format(8 * j, at)
%   end
            products[${j}] = ${add_products(("products[%d]"):format(j), run, query_and_key, 4)};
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
            const ${factor_type(own_keys)} its_factors = ${sums_as_factors("its_weights", own_keys)};
% for v = 0, vectors - 1 do
%   local function weight_and_value(j)
%     return "its_factors.s" .. j, ("shared_tile[other + %d][member + %d]"):format(8 * j, 8 * v)
%   end
            sums[${v}] = ${add_products(("sums[%d]"):format(v), own_keys, weight_and_value, 4)};
% end
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    // If the queries see no key, nothing else has waited for their stores.
    barrier(CLK_LOCAL_MEM_FENCE);
% for v = 0, vectors - 1 do
    ${results}[own][member + ${8 * v}] = ${weighted(("sums[%d]"):format(v), "running_sum", 4)};
% end
    barrier(CLK_LOCAL_MEM_FENCE);
    % reopen_tile(function()
    % find_query("query")
    for (int column = member; first_row + own <= last_row && column <= last_column; column += 8) {
        float result = ((local const float *)${results}[own])[column];
% if guard == "nan" then
        if (${has_nan_weights("running_sum")}) {
            result = ${weighed_by_zero("column")};
        }
% end
        % put("result", "column", 1)
    }
    % end)
    barrier(CLK_LOCAL_MEM_FENCE);
% end)
