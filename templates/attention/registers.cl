// Each work-item takes ${columns} columns of one query and a part of the keys, two at a time, with no local memory.
% takes(inputs, lanes, columns)
% local queries, keys, values, vectors = inputs[1], inputs[2], inputs[3], columns // lanes
% local V, PAIR = factor_type(lanes), factor_type(2)
% local function vector_of(operand, offset)
%   local loose = gathered(operand, ("%s + (%s), 1"):format(operand, offset), lanes)
%   return factors(("is_aligned ? %s : %s"):format(vector_at(operand, offset, lanes), loose), operand, lanes)
% end
% local function query_and_keys(at)
%   return lane("own", at, lanes), ("(%s)(%s)"):format(PAIR, each(2, lane("key#", at, lanes)))
% end
% attention_kernel({ by_item = true, reopens = true, all_queries = true }, function()
    % include("attention/split_range.cl", {})
    % locate_row("first_row")
    const bool is_aligned = ${is_aligned(queries, lanes, { "y", "x" })} && ${is_aligned(keys, lanes, { "x" })} &&
        ${is_aligned(values, lanes, { "x" })};
    in1 += ${row_offset(queries)};
    in3 += first_column;
    const int own_columns = job.result.columns - first_column;
% if mask then
    ${mask} += y * ${stride(mask, "y")};
% end
    ${sum_type(lanes)} sums[${vectors}] = {0};
    float running_max = split == 0 ? ${first_max("y")} : -INFINITY, running_sum = split == 0 ? ${first_sum} : 0;
    const int own_end = min(end, x + latest + 1);
#pragma nounroll
    for (int start = begin; start < own_end; start += 2) {
        const int at_key0 = start, at_key1 = min(start + 1, own_end - 1);
        float2 scores = 0;
#pragma nounroll
        for (int at = 0; at < job.head_dim; at += ${lanes}) {
            const ${V} own = ${vector_of(queries, "at")};
% for j = 0, 1 do
            const ${V} key${j} = ${vector_of(keys, ("at_key%d * %s + at"):format(j, stride(keys, "x")))};
% end
            scores = ${add_products("scores", lanes, query_and_keys, 2)};
        }
        scores.s0 = ${score("scores.s0", "x", "at_key0")};
        scores.s1 = ${score("scores.s1", "x", "at_key1")};
        const float new_max = fmax(running_max, fmax(scores.s0, scores.s1));
        const float base = ${base_of("new_max", 1)}, rescale = ${exponential("running_max - base", 1)};
        // A last key that is taken twice weighs half each time. A weight of 0 would make NaN of an infinite value.
        scores = ${exponential("scores - base", 2)} * (at_key1 > at_key0 ? 1.0f : 0.5f);
        running_max = new_max;
        running_sum = running_sum * rescale + scores.s0 + scores.s1;
        const ${PAIR} weights = ${sums_as_factors("scores", 2)};
% for v = 0, vectors - 1 do
%   local function weight_and_value(j)
%     return "weights.s" .. j, vector_of(values, ("at_key%d * %s + %d"):format(j, stride(values, "x"), v * lanes))
%   end
        if (own_columns > ${v * lanes}) {
            sums[${v}] = ${add_products(("sums[%d] * rescale"):format(v), 2, weight_and_value, lanes)};
        }
% end
    }

    % reopen_tile(function()
#pragma nounroll
    for (int column = first_column; column < min(first_column + ${columns}, job.result.columns); column++) {
        % include("attention/put_part.cl", { row = "first_row", column = "column", sum = "sums[0].s0",
        %   running_max = "running_max", running_sum = "running_sum" })
        // The sums move up to the first place, so that the loop stays rolled and they stay in registers.
% for v = 0, vectors - 1 do
        sums[${v}] = sums[${v}].s${("1234567"):sub(1, lanes - 1)}0;
        sums[${v}].s${lanes - 1} = sums[${(v + 1) % vectors}].s0;
% end
    }
    % end)
% end)
