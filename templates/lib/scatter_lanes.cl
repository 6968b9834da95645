% -- Stores each lane of the vector `value` at its own offset from `pointer`. `offset_of(lane)` formats the offset.
% -- Declares: each.
% takes(operand, pointer, value, offset_of)
// Without volatile, Intel's CPU compiler merges these stores with the vector one.
volatile global ${operand.storage} *const each = ${pointer};
% for l = 0, operand.lanes - 1 do
each[${offset_of(l)}] = ${lane(value, l, operand.lanes)};
% end
