% -- Declares where the row at `image`, `y` and `x` starts, in the output and in what is read beside it.
% takes()
% for _, operand in ipairs(beside_results()) do
const ${offset_type} ${operand}_row = ${row_offset(operand)};
% end
