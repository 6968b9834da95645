// Contiguous rows, a thread group to each. Each member keeps its first ${unroll} vectors and its first single element,
// so a row that fits is read once.
% takes(family, step, operands, out, inputs, lanes, unroll)
% local input, R, V = inputs[1], step.output.storage, vector(step.output, lanes)
% local loaded = apply(step, lanes, input:load("body + v * " .. lanes, "true"))
% local single = apply(step, 1, "row[e]")
% local function put(value) return out:store_aligned("@ + @_at + head + v * " .. lanes, normalised(value, lanes)) end
% -- A member's vectors `v` are those that it keeps, then the others. Then come single elements `e`, before and after
% -- the vectors, which are aligned in the output.
% local function each_kept(body)
#pragma unroll
    for (uint k = 0; k < ${unroll}; k++) {
        const uint v = member + k * threads;
        if (v >= vectors) {
            ${features.mesa and "continue" or "break"}; // A loop that breaks is not written out for Mesa.
        }
        % body()
    }
% end
% local function each_single(body)
#pragma nounroll
    for (uint single = member + threads; single < singles; single += threads) {
        const uint e = single < head ? single : single + vectors * ${lanes};
        % body()
    }
% end
% local function each_other(vector_body, single_body)
#pragma nounroll
    for (uint v = member + threads * ${unroll}; v < vectors; v += threads) {
        % vector_body()
    }
    % each_single(single_body)
% end
% -- No load waits for another. A member with too few vectors loads the last one again.
% local function load_round(pattern)
%   for k = 0, unroll - 1 do
%     local pointer = ("body + min(%s, vectors - 1) * %d"):format(plus("first", k, "threads"), lanes)
            raw${k} = ${pattern:format(pointer)};
%   end
% end
% -- Joins the lanes of NAME_lanes and each member's NAME, and gives all members the result.
% local function share(name, join)
    % across_lanes(name, join)
    ${name} = ${join(name, name .. "1")};
    % include("softmax/join_threads.cl", { name = name, join = join, real = step.output })
% end
%
% kernel(function()
    local ${R} shared_largest[GROUP], shared_sum[GROUP];
    const uint threads = 1 << job.log2_threads, member = item_number() & (threads - 1);
    const uint task = group_number() * (GROUP >> job.log2_threads) + (item_number() >> job.log2_threads);
    const uint length = task < job.tasks ? job.length : 0;
    % locate(row_walk, operands, "task", "_at")
    global const ${input.storage} *row = in1 + in1_at;
    uint head = ${out:memory("to_boundary")}(out + out_at);
    const bool is_aligned = ${input:memory("is_aligned")}(row + head);
    // A misaligned load may reach this many elements beyond either end, so they are left single.
    const uint margin = is_aligned ? 0 : ${3 // input.size};
    head = min(length, head < margin ? head + ${math.max(lanes, 4)} : head);
    const uint vectors = sub_sat(length - head, margin) / ${lanes}, singles = length - vectors * ${lanes};
    const uint own = member < head ? member : member + vectors * ${lanes};
    global const ${input.storage} *const body = row + head;

    const ${input.storage} raw_own = member < singles ? row[own] : 0;
    ${V} kept[${unroll}], largest_lanes = -INFINITY, sum_lanes = 0, error = 0;
    // The rounds run backwards, so the row's first vectors are the ones that stay.
#pragma nounroll
    for (uint rounds = ((vectors + threads * ${unroll} - 1) >> job.log2_threads) / ${unroll}; rounds > 0; rounds--) {
        const uint first = member + (rounds - 1) * threads * ${unroll};
        ${input.carrier} ${each(unroll, "raw#")};
        if (is_aligned) {
            % load_round(input:pack(input:load_aligned("%s")))
        } else {
            % load_round(("as_%s(%s(%%s))"):format(input.carrier, input:memory("load_loosely")))
        }
%   for k = 0, unroll - 1 do
        kept[${k}] = ${apply(step, lanes, input:unpack("raw" .. k))};
        largest_lanes = ${larger("largest_lanes", "kept[" .. k .. "]")};
%   end
    }
    const ${R} kept_own = member < singles ? ${apply(step, 1, "raw_own")} : -INFINITY;
    ${R} largest = ${larger("-INFINITY", "kept_own")};
    % each_single(function()
        const ${R} x = ${single};
        largest = ${larger("largest", "x")};
    % end)
    % share("largest", larger)

    const ${R} x_own = kept_own - largest, term_own = ${exponential("x_own", 1)};
    ${R} sum = member < singles ? term_own : 0;
    % each_kept(function()
        const ${V} x = kept[k] - largest, term = ${exponential("x", lanes)};
        kept[k] = ${family.logarithm and "x" or "term"};
        sum_lanes += term;
    % end)
    % each_other(function()
        const ${V} term = ${exponential(loaded .. " - largest", lanes)} - error;
        const ${V} rounded = sum_lanes + term;
        error = rounded - sum_lanes - term;
        sum_lanes = rounded;
    % end, function()
        sum += ${exponential(single .. " - largest", 1)};
    % end)
    % share("sum", added)

    const ${R} norm = ${norm_of("sum")};
    if (member < singles) {
        out[out_at + own] = ${normalised(family.logarithm and "x_own" or "term_own", 1)};
    }
    % each_kept(function()
        ${put("kept[k]")};
    % end)
    % each_other(function()
        const ${V} x = ${loaded} - largest;
        ${put(unnormalised("x", lanes))};
    % end, function()
        const ${R} x = ${single} - largest;
        out[out_at + e] = ${normalised(unnormalised("x", 1), 1)};
    % end)
% end)
