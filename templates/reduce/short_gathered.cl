% local reduction, type = family.reduction, inputs[1].type
% local sums, indexed = accumulator(family, reduction.lane, lanes), reduction.rule == "index"
% local V, L, words, mask = vector(type, lanes), vector(reduction.lane, lanes), vector(types.u32, lanes), types.integer(reduction.lane.size, true)
% kernel.tile = profile.tile_bytes // type.size
// Few elements for each output, so a vector of outputs is made at a time. The output is dense, and
// its last vector is moved back to fit.
% include("common/entry.cl", { job = "kiln_reduce_job" })
    const uint end = min(job.outputs, (group_number() + 1) * job.batch);
    const bool contiguous = job.reduced_levels == 0 && in1_info.delta[7] == 1;
    const bool packed = contiguous && job.kept_levels == 0 && in1_info.delta[0] == job.length;
#pragma nounroll
    for (uint next = group_number() * job.batch; next < end; next += ${lanes}) {
        const uint first = min(next, job.outputs - ${lanes});
        ${sums}_sum sum = ${sums}_start(0);
% for length = 2, 4 do
        ${length > 2 and "} else " or ""}if (packed && job.length == ${length}) {
%   for part = 0, length - 1 do
            const ${V} raw${part} = ${load(("in1 + first * %d + %d"):format(length, part * lanes), type, lanes)};
%   end
%   for r = 0, length - 1 do
%     local picked = build(type, lanes, function(l) return lane("raw" .. (l * length + r) // lanes, (l * length + r) % lanes, lanes) end)
            const ${L} x${r} = ${apply(family, lanes, picked)};
%   end
            % include("reduce/add_several.cl", { sums = sums, sum = "&sum", count = length, index = function(r) return r end })
% end
        } else {
            const ${words} outputs = first + ${lane_numbers(types.u32, lanes)};
            ${words} offsets = outputs * (uint)in1_info.delta[0];
#pragma nounroll
            for (uint level = 1; level <= job.kept_levels; level++) {
                const kiln_divisor by = job.period[level];
                const ${words} high = convert_${words}(convert_ulong${lanes}(outputs) * by.multiplier >> 32);
                offsets += ((high + outputs) >> by.shift) * (uint)in1_info.delta[level];
            }
            int starts[${lanes}];
            vstore${lanes}(as_int${lanes}(offsets), 0, starts);
            // Packed rows under a vector long may read on into the next ones, where there are enough.
            const bool may_overrun = packed && first + ${2 * lanes} <= job.outputs;
            if (contiguous && (job.length >= ${lanes} || may_overrun) && job.length <= ${32 * lanes}) {
                // Each row is reduced to a vector. Its last load is moved back, and masked.
                const uint whole = (job.length - 1) / ${lanes} * ${lanes}, last = max(job.length, ${lanes}u) - ${lanes};
                const ${vector(mask, lanes)} number = ${lane_numbers(mask, lanes)};
                const ${vector(mask, lanes)} belongs = number >= (${mask.storage})(whole - last) && number < (${mask.storage})(job.length - last);
                ${sums}_result rows[${lanes}];
#pragma nounroll
                for (int l = 0; l < ${lanes}; l++) {
                    global const ${type.storage} *row = in1 + starts[l];
                    fetch_ahead(row + ${4096 // type.size});
                    const ${L} tail = bitselect(${sums}_identity(), ${apply(family, lanes, load("row + last", type, lanes))}, as_${L}(belongs));
% if indexed then
                    ${sums}_sum own = ${sums}_start(-${lane_numbers(types.u32, lanes)});
#pragma nounroll
                    for (uint r = 0; r < whole; r += ${lanes}) {
                        ${sums}_add(&own, ${apply(family, lanes, load("row + r", type, lanes))}, r);
                    }
                    ${sums}_add(&own, tail, last);
                    rows[l] = (${sums}_result){own.result.value, own.result.index + ${lane_numbers(types.u32, lanes)}};
% else
                    ${L} joined = tail;
#pragma nounroll
                    for (uint r = 0; r < whole; r += ${lanes}) {
                        joined = ${sums}_join(joined, ${apply(family, lanes, load("row + r", type, lanes))});
                    }
                    rows[l].value = joined;
% end
                }
                // Each round halves the vectors and every row's lanes, until lane l holds row l.
% local width = lanes // 2
% while width >= 1 do
%   local function side(field, of, odd)
%     return build(of, lanes, function(l)
%       local from = l // width * 2 * width + l % width + odd * width
%       return lane((from < lanes and "a." or "b.") .. field, from % lanes, lanes)
%     end)
%   end
#pragma nounroll
                for (int pair = 0; pair < ${width}; pair++) {
                    const ${sums}_result a = rows[2 * pair], b = rows[2 * pair + 1];
                    const ${sums}_result low = {${commas(side("value", reduction.lane, 0), indexed and side("index", types.u32, 0) or "")}};
                    const ${sums}_result high = {${commas(side("value", reduction.lane, 1), indexed and side("index", types.u32, 1) or "")}};
                    rows[pair] = ${sums}_merge(low, high);
                }
%   width = width // 2
% end
                sum.result = rows[0];
            } else {
                // Each lane gathers its own output's elements.
                for (uint r = 0; r < job.length;) {
                    % include("common/locate.cl", { operands = inputs, index = "r", to = "_at", walk = "reduced", levels = 3, declare = true })
                    global const ${type.storage} *row = in1 + in1_at;
#pragma nounroll
                    for (const uint row_end = r + job.inner; r < row_end; r++, row += in1_info.delta[7]) {
                        const ${V} raw = ${build(type, lanes, function(l) return "row[starts[" .. l .. "]]" end)};
                        ${sums}_add(&sum, ${apply(family, lanes, "raw")}, r);
                    }
                }
            }
        }
        ${emit(family, reduction.lane, lanes, "first", sums .. "_settle(sum)")};
    }
}
