% -- Gathers a vector that cannot be loaded from one row. It may cross many rows, but only one plane.
% -- Reads: i, left, NAME_at. Declares: numbers, span, rows_crossed, plane_left, and each input's NAME_offsets. Sets
% -- out_offsets and each input's NAME_lanes.
% takes(walk, operands, inputs, lanes)
% local offsets = vector(types.i32, lanes)
const ${offsets} numbers = ${lane_numbers(types.i32, lanes)};
const int span = min(job.row_length, ${lanes}u);
const ${offsets} rows_crossed = (numbers + (span - min(left, span))) * (int)job.reciprocal >> 16;
const int plane_left = (divide(i, job.walk.period[2]) + 1) * job.plane_size - i;
% for index, operand in ipairs(operands) do
%   local sum = operand:with("@_at + numbers * (int)@_info.delta[0] + rows_crossed * (int)@_info.delta[1]")
${index > 1 and offsets .. " " or ""}${operand}_offsets = ${sum};
% end
if (plane_left < ${lanes}) {
    const uint last = i + ${lanes - 1};
    % locate(walk, operands, "last", "_last")
% for _, operand in ipairs(operands) do
%   local without_jump = lane(operand:with("@_offsets"), lanes - 1, lanes)
    ${operand}_offsets += (numbers >= plane_left) & (int)((uint)${operand}_last - ${without_jump});
% end
}
% for index, input in ipairs(inputs) do
%   local gathered = input:build(function(l) return input:with("@[" .. lane("@_offsets", l, lanes) .. "]") end)
if (job.dense & ${1 << index}) {
    ${input}_lanes = ${input:load("@ + i")};
} else {
    ${input}_lanes = ${gathered};
}
% end
