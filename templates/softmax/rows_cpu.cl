// Contiguous rows, three at a time: one loop writes the previous row, takes this one's exponentials and finds the
// next one's maximum, so that memory and arithmetic are busy together. A row's first vectors are kept, and the rest
// computed twice. Its last vector is moved back to fit.
% takes(family, step, operands, out, inputs, lanes, profile)
% local input, real = inputs[1], step.output
% local V, mask = vector(real, lanes), types.integer(real.size, true)
% local capacity, chain = profile.tile_bytes // (real.size * lanes), family.element.size < 4 and 256 or 64
% local at = "v * " .. lanes
% local function shifted(offset) return apply(step, lanes, input:load("row + " .. offset)) .. " - largest" end
% local function put(pointer, value) return out:store(pointer, normalised(value, lanes), "job.stream") end
% use("running_max", "softmax/running_max.cl", { step = step, input = input, is_fused = family.is_fused or false })
% -- The main loop. `write` is the statement that writes the previous row, so that the loop needs no branch.
% local function advance(write, streams)
#pragma nounroll
                for (const size_t stop = min(v + ${chain}, held); v < stop; v++) {
                    fetch_ahead(next + ${at} + ${profile.prefetch_bytes // 2 // input.size});
%   if not streams then
                    fetch_ahead(target + ${at});
%   end
                    top = ${raised("top", input:load("next + " .. at))};
                    const ${V} x = ${shifted(at)}, term = ${exponential("x", lanes)};
%   if write then
                    // Last, because a load stalls behind a store with the same offset in its page.
                    ${write};
%   end
                    kept[v] = ${family.logarithm and "x" or "term"};
                    part += term;
                }
% end
%
% kernel(function()
    const uint first = group_number() * job.batch, end = min(job.tasks, first + job.batch);
    if (first >= end) {
        return;
    }
    const size_t vectors = (job.length - 1) / ${lanes}, held = min(vectors, (size_t)${capacity});
    const uint last = job.length - ${lanes};
    ${V} kept[${capacity}], kept_last = 0;
    ${real.storage} norm = 0;
    global ${out.storage} *previous = out;

    % locate(row_walk, operands, "first", "_at")
    running_max top = ${raised("NO_MAX", input:load("@ + @_at + last"))};
#pragma nounroll
    for (size_t v = 0; v < vectors; v++) {
        top = ${raised("top", input:load("@ + @_at + " .. at))};
    }

#pragma nounroll
    for (uint task = first; task < end; task++) {
        global const ${input.storage} *const row = in1 + in1_at;
        global ${out.storage} *const target = out + out_at;
        const uint following = min(task + 1, end - 1);
        % relocate(row_walk, operands, "following", "_at")
        global const ${input.storage} *const next = in1 + in1_at;

        const ${V} largest_lanes = top_of(top);
        % across_lanes("largest", larger)
        const ${real.storage} largest = largest1;
        top = ${raised("NO_MAX", input:load("next + last"))};

        const ${V} x_last = ${shifted("last")}, term_last = ${exponential("x_last", lanes)};
        const ${vector(mask, lanes)} number = ${lane_numbers(mask, lanes)};
        ${V} sum_lanes = number >= (${mask.storage})(vectors * ${lanes} - last) ? term_last : (${V})0, error = 0;
#pragma nounroll
        for (size_t v = 0; v < vectors;) {
            // A longer chain of plain additions would break the error bound.
            ${V} part = -error;
            if (v < held && task == first) {
                % advance()
            } else if (v < held && job.stream && ${out:memory("is_aligned")}(previous)) {
                % advance(("%s(previous + %s, %s)"):format(out:memory("stream"), at, normalised("kept[v]", lanes)),
                %   true)
            } else if (v < held) {
                % advance(out:store("previous + " .. at, normalised("kept[v]", lanes)))
            } else {
#pragma nounroll
                for (const size_t stop = min(v + ${chain}, vectors); v < stop; v++) {
                    top = ${raised("top", input:load("next + " .. at))};
                    part += ${exponential(shifted(at), lanes)};
                }
            }
            const ${V} rounded = sum_lanes + part;
            error = rounded - sum_lanes - part;
            sum_lanes = rounded;
        }
        if (task > first) {
            ${put("previous + last", "kept_last")};
        }
        kept_last = ${family.logarithm and "x_last" or "term_last"};
        previous = target;

        % across_lanes("sum", added)
        norm = ${norm_of("sum1")};
#pragma nounroll
        for (size_t v = held; v < vectors; v++) {
            const ${V} x = ${shifted(at)};
            ${put("target + " .. at, unnormalised("x", lanes))};
        }
    }

#pragma nounroll
    for (size_t v = 0; v < held; v++) {
        ${put("previous + " .. at, "kept[v]")};
    }
    ${put("previous + last", "kept_last")};
% end)
