% -- Adds up to a vector of the row's elements, from `column` and below `bound`. The load is moved back to stay inside
% -- the row, and the lanes that do not belong are made the identity.
% -- Reads: column, row_start, NAME_row. Declares: at, roomy, NAME_lanes, x. Adds to sum.
% takes(reduction, step, inputs, bound)
% local lanes, mask = inputs[1].lanes, types.integer(reduction.lane.size, true)
% local sums = accumulator(reduction.lane, lanes)
const uint at = min(column, job.row_length - ${lanes});
const bool roomy = at >= 4 && at + ${lanes + 4} <= job.row_length;
% for _, input in ipairs(inputs) do
%   local repeated = input:with("@_info.delta[KILN_REDUCED_SLOT] == 0 ? ") .. input:repeated("*@_row") .. " : "
const ${input.vector} ${input}_lanes = ${#inputs > 1 and repeated or ""}${input:load("@_row + at", "roomy")};
% end
${vector(reduction.lane, lanes)} x = ${apply(step, lanes, listed(inputs, "@_lanes"))};
if (column + ${lanes} > ${bound}) {
    const ${vector(mask, lanes)} number = ${lane_numbers(mask, lanes)};
    x = number >= (${mask.storage})(column - at) && number < (${mask.storage})(${bound} - at) ? x : ${sums}_identity();
}
${add_one(sums, "&sum", "x", "row_start + at")};
