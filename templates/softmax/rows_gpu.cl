// Contiguous rows, a team to each. Each member keeps its first ${unroll} vectors, so a row that fits is read once.
% takes(family, step, operands, out, inputs, lanes, unroll)
% local input, R, V = inputs[1], step.output.storage, vector(step.output, lanes)
% local loaded = apply(step, lanes, input:load("body + v * " .. lanes, "v > 0 && v + 1 < vectors"))
% local single = apply(step, 1, "row[e]")
% local function put(value) return out:store("@ + @_at + head + v * " .. lanes, normalised(value, lanes)) end
% -- A member's vectors `v` are those that it keeps, then the others. Then come single elements `e`, before and after
% -- the vectors, which are aligned in the output.
% local function each_kept(body)
#pragma unroll
    for (uint k = 0; k < ${unroll}; k++) {
        const uint v = member + k * team;
        if (v >= vectors) {
            break;
        }
        % body()
    }
% end
% local function each_other(vector_body, element_body, may_unroll)
%   if not may_unroll then
#pragma nounroll
%   end
    for (uint v = member + team * ${unroll}; v < vectors; v += team) {
        % vector_body()
    }
#pragma nounroll
    for (uint single = member; single < length - vectors * ${lanes}; single += team) {
        const uint e = single < head ? single : single + vectors * ${lanes};
        % element_body()
    }
% end
% -- Joins the lanes of NAME_lanes and each member's NAME, and gives all members the result.
% local function share(name, join)
    % across_lanes(name, join)
    ${name} = ${join(name, name .. "1")};
    shared_${name}[item_number()] = ${name};
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint width = team / 2; width > 0; width /= 2) {
        if (member < width) {
            ${name} = ${join(name, ("shared_%s[item_number() + width]"):format(name))};
            shared_${name}[item_number()] = ${name};
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ${name} = shared_${name}[item_number() - member];
% end
%
% kernel(function()
    local ${R} shared_largest[GROUP], shared_sum[GROUP];
    const uint team = 1 << job.team_shift, member = item_number() & (team - 1);
    const uint task = group_number() * (GROUP >> job.team_shift) + (item_number() >> job.team_shift);
    const uint length = task < job.tasks ? job.length : 0;
    % locate(row_walk, operands, "task", "_at")
    global const ${input.storage} *row = in1 + in1_at;
    const uint head = min(length, ${out:memory("to_boundary")}(out + out_at)), vectors = (length - head) / ${lanes};
    global const ${input.storage} *const body = row + head;
    ${V} kept[${unroll}], largest_lanes = -INFINITY, sum_lanes = 0, error = 0;
    ${R} largest = -INFINITY, sum = 0;

    if (vectors >= team * ${unroll} && ${input:memory("is_aligned")}(body)) {
%   for k = 0, unroll - 1 do
        const ${input.vector} raw${k} = ((global const ${input.vector} *)body)[${plus("member", k, "team")}];
%   end
%   for k = 0, unroll - 1 do
        kept[${k}] = ${apply(step, lanes, "raw" .. k)};
        largest_lanes = ${larger("largest_lanes", "kept[" .. k .. "]")};
%   end
    } else {
        % each_kept(function()
            kept[k] = ${loaded};
            largest_lanes = ${larger("largest_lanes", "kept[k]")};
        % end)
    }
    % each_other(function()
        const ${V} x = ${loaded};
        largest_lanes = ${larger("largest_lanes", "x")};
    % end, function()
        const ${R} x = ${single};
        largest = ${larger("largest", "x")};
    % end, true)
    % share("largest", larger)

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
