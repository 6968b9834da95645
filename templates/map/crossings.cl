% -- Prepares for lane_offset, in a vector that crosses many rows but only one plane.
% -- Reads: i, left, NAME_at. Declares: span, lead, plane_left, NAME_jump.
% takes(walk, operands, lanes)
const int span = min(job.row_length, ${lanes}u), lead = span - min(left, span);
const int plane_left = (divide(i, job.walk.period[2]) + 1) * job.plane_size - i;
int ${listed(operands, "@_jump = 0")};
if (plane_left < ${lanes}) {
    const uint last = i + ${lanes - 1};
    % locate(walk, operands, "last", "_last")
% for _, operand in ipairs(operands) do
    ${operand}_jump = ${operand}_last - (uint)${lane_offset(operand, lanes - 1)};
% end
}
