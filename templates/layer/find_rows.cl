% -- Finds where a row starts, in the output and in what is read beside it.
% -- Reads: image, y, x. Declares: NAME_row.
% takes()
% for _, operand in ipairs(beside_results()) do
const ${offset_type} ${operand}_row = ${row_offset(operand)};
% end
