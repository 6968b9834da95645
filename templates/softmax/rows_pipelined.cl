% local type = family.output
% local real, narrow = type.compute, type.size < 4
% local capacity, chain = profile.tile_bytes // (real.size * lanes), narrow and 256 or 64
% local R, V, raw = real.storage, vector(real, lanes), vector(type, lanes)
% local bits, mask = vector(types.i16, lanes), types.integer(real.size, true)
% local function exponential(x) return softmax_term(family, x, lanes) end
% local function shifted(value) return decode(value, type, lanes) .. " - largest" end
% local function result(value) return encode(value .. (family.logarithm and " - norm" or " * norm"), real, type, lanes) end
% local function put(row, at, value) return store(row .. " + " .. at, result(value), type, lanes, "job.stream") end
% -- The main loop, with a statement that writes the previous row. A branch in it would cost a third.
% local function advance(write, streams)
#pragma nounroll
                for (const size_t stop = min(v + ${chain}, held); v < stop; v++) {
                    fetch_ahead(next + v * ${lanes} + ${1024 // type.size});
%   if not streams then
                    fetch_ahead(target + v * ${lanes});
%   end
                    top = raise(top, ${load("next + v * " .. lanes, type, lanes)});
                    const ${V} x = ${shifted(load("row + v * " .. lanes, type, lanes))}, term = ${exponential("x")};
%   if write then
                    // Last, because a load stalls behind a store with the same offset in its page.
                    ${write};
%   end
                    kept[v] = ${family.logarithm and "x" or "term"};
                    part += term;
                }
% end
% if narrow then
// Floats are compared as integers, which needs no decoding. That order is wrong only among negative
// numbers, where the lowest bits are the largest value.
typedef struct {
    ${bits} highest, lowest;
} peak;

#define NO_PEAK ((peak){(${bits})SHRT_MIN, (${bits})SHRT_MAX})

INLINE peak raise(const peak so_far, const ${raw} x)
{
    return (peak){max(so_far.highest, as_${bits}(x)), min(so_far.lowest, as_${bits}(x))};
}
% else
typedef ${V} peak;

#define NO_PEAK ((peak)-INFINITY)

INLINE peak raise(const peak so_far, const ${raw} x)
{
    return ${larger("so_far", "x")};
}
% end

// Contiguous rows, three at a time: one loop writes the previous row, takes this one's exponentials
// and finds the next one's maximum, so that memory and arithmetic are busy together. A row's first
// ${capacity} vectors are kept and the rest computed twice. Its last vector is moved back to fit.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    const uint first = group_number() * job.batch, end = min(job.tasks, first + job.batch);
    if (first >= end) {
        return;
    }
    const size_t vectors = (job.length - 1) / ${lanes}, held = min(vectors, (size_t)${capacity});
    const uint last = job.length - ${lanes};
    ${V} kept[${capacity}], kept_last = 0;
    ${R} norm = 0;
    global ${type.storage} *previous = out;

    % include("common/locate.cl", { index = "first", to = "_at", walk = "kept", levels = 6, declare = true })
    peak top = raise(NO_PEAK, ${load("in1 + in1_at + last", type, lanes)});
#pragma nounroll
    for (size_t v = 0; v < vectors; v++) {
        top = raise(top, ${load("in1 + in1_at + v * " .. lanes, type, lanes)});
    }

#pragma nounroll
    for (uint task = first; task < end; task++) {
        global const ${type.storage} *const row = in1 + in1_at;
        global ${type.storage} *const target = out + out_at;
        const uint following = min(task + 1, end - 1);
        % include("common/locate.cl", { index = "following", to = "_at", walk = "kept", levels = 6, declare = false })
        global const ${type.storage} *const next = in1 + in1_at;

        const ${V} largest_lanes = ${narrow and decode(("as_%s(top.highest >= (short)0 ? top.highest : top.lowest)"):format(raw), type, lanes) or "top"};
        % include("softmax/across_lanes.cl", { name = "largest" })
        const ${R} largest = largest1;
        top = raise(NO_PEAK, ${load("next + last", type, lanes)});

        const ${V} x_last = ${shifted(load("row + last", type, lanes))}, term_last = ${exponential("x_last")};
        ${V} sum_lanes = ${lane_numbers(mask, lanes)} >= (${mask.storage})(vectors * ${lanes} - last) ? term_last : (${V})0, error = 0;
#pragma nounroll
        for (size_t v = 0; v < vectors;) {
            // A longer chain of plain additions would break the error bound.
            ${V} part = -error;
            if (v < held && task == first) {
% advance()
            } else if (v < held && job.stream && ${memory("is_aligned", type, lanes)}(previous)) {
% advance(("%s(previous + v * %d, %s)"):format(memory("stream", type, lanes), lanes, result("kept[v]")), true)
            } else if (v < held) {
% advance(store("previous + v * " .. lanes, result("kept[v]"), type, lanes))
            } else {
#pragma nounroll
                for (const size_t stop = min(v + ${chain}, vectors); v < stop; v++) {
                    top = raise(top, ${load("next + v * " .. lanes, type, lanes)});
                    part += ${exponential(shifted(load("row + v * " .. lanes, type, lanes)))};
                }
            }
            const ${V} rounded = sum_lanes + part;
            error = rounded - sum_lanes - part;
            sum_lanes = rounded;
        }
        if (task > first) {
            ${put("previous", "last", "kept_last")};
        }
        kept_last = ${family.logarithm and "x_last" or "term_last"};
        previous = target;

        % include("softmax/across_lanes.cl", { name = "sum" })
        norm = ${family.logarithm and "log(sum1)" or "1 / sum1"};
#pragma nounroll
        for (size_t v = held; v < vectors; v++) {
            const ${V} x = ${shifted(load("row + v * " .. lanes, type, lanes))};
            ${put("target", "v * " .. lanes, family.logarithm and "x" or exponential("x"))};
        }
    }

#pragma nounroll
    for (size_t v = 0; v < held; v++) {
        ${put("previous", "v * " .. lanes, "kept[v]")};
    }
    ${put("previous", "last", "kept_last")};
}
