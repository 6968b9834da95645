% -- Sets each input's lanes, and `out_offsets`, for a vector that cannot be loaded from one row.
% local offsets, numbers = vector(types.i32, lanes), lane_numbers(types.i32, lanes)
const int span = min(job.inner, ${lanes}u);
const ${offsets} rows_crossed = (${numbers} + (span - min(left, span))) * (int)job.reciprocal >> 16;
const int plane_left = (divide(i, job.period[2]) + 1) * job.plane - i;
% for _, operand in ipairs(operands) do
%   local x = operand.name
${x == "out" and "" or offsets .. " "}${x}_offsets = ${x}_at + ${numbers} * (int)${x}_info.delta[0] + rows_crossed * (int)${x}_info.delta[1];
% end
if (plane_left < ${lanes}) {
    const uint last = i + ${lanes - 1};
    % include("common/locate.cl", locate("last", "_last", true))
% for _, operand in ipairs(operands) do
%   local x = operand.name
    ${x}_offsets += (${numbers} >= plane_left) & (int)((uint)${x}_last - ${lane(x .. "_offsets", lanes - 1, lanes)});
% end
}
% for index, input in ipairs(inputs) do
%   local x = input.name
%   local gathered = build(input.type, lanes, function(l) return ("%s[%s]"):format(x, lane(x .. "_offsets", l, lanes)) end)
if (job.dense & ${1 << index}) {
    ${x}_lanes = ${pack(load(x .. " + i", input.type, lanes), input.type, lanes)};
} else {
    ${x}_lanes = ${pack(gathered, input.type, lanes)};
}
% end
