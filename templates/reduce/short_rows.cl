% -- Reduces a vector of outputs whose rows are contiguous. Each row is reduced to a vector. Then each round halves the
% -- vectors and every row's lanes, until lane l holds row l.
% -- Reads: starts[], each row's offset in in1. Declares: whole, last, number, belongs, rows[]. Sets sum.
% takes(reduction, step, input, profile)
% local lanes, indexed = input.lanes, reduction.rule == "index"
% local sums, L = accumulator(reduction.lane, lanes), vector(reduction.lane, lanes)
% local mask, numbers = types.integer(reduction.lane.size, true), lane_numbers(types.u32, lanes)
% local function term(at) return apply(step, lanes, input:load("row + " .. at)) end
// A row's last load is moved back, and masked.
const uint whole = (job.length - 1) / ${lanes} * ${lanes}, last = max(job.length, ${lanes}u) - ${lanes};
const ${vector(mask, lanes)} number = ${lane_numbers(mask, lanes)};
const ${vector(mask, lanes)} belongs =
    number >= (${mask.storage})(whole - last) && number < (${mask.storage})(job.length - last);
${sums}_result rows[${lanes}];
#pragma nounroll
for (int l = 0; l < ${lanes}; l++) {
    global const ${input.storage} *row = in1 + starts[l];
    fetch_ahead(row + ${2 * profile.prefetch_bytes // input.size});
    const ${L} tail = bitselect(${sums}_identity(), ${term("last")}, as_${L}(belongs));
% if indexed then
    ${sums}_sum own = ${sums}_start(-${numbers});
#pragma nounroll
    for (uint r = 0; r < whole; r += ${lanes}) {
        ${sums}_add(&own, ${term("r")}, r);
    }
    ${sums}_add(&own, tail, last);
    rows[l] = ${sums}_of(own.result.value, own.result.index + ${numbers});
% else
    ${L} joined = tail;
#pragma nounroll
    for (uint r = 0; r < whole; r += ${lanes}) {
        joined = ${sums}_join(joined, ${term("r")});
    }
    rows[l].value = joined;
% end
}
% local width = lanes // 2
% while width >= 1 do
%   local function field(name, type, odd)
%     return build(type, lanes, function(l)
%       local from = l // width * 2 * width + l % width + odd * width
%       return lane((from < lanes and "a." or "b.") .. name, from % lanes, lanes)
%     end)
%   end
%   local function side(odd)
%     return commas(field("value", reduction.lane, odd), indexed and field("index", types.u32, odd))
%   end
#pragma nounroll
for (int pair = 0; pair < ${width}; pair++) {
    const ${sums}_result a = rows[2 * pair], b = rows[2 * pair + 1];
    const ${sums}_result low = ${sums}_of(${side(0)});
    const ${sums}_result high = ${sums}_of(${side(1)});
    rows[pair] = ${sums}_merge(low, high);
}
%   width = width // 2
% end
sum.result = rows[0];
