% -- Finds where each of a CPU's rows starts. Rows past the result repeat its last one.
% -- Reads: first_row, last_row. Declares nothing. Sets input_at[], top[], left[] and NAME_rows[].
% takes(input, count)
for (int i = 0; i < ${count}; i++) {
    const int row = min(first_row + i, last_row);
    % locate_row("row")
    top[i] = y * job.y.stride - job.y.before;
    left[i] = x * job.x.stride - job.x.before;
    input_at[i] = image * ${stride(input, "image")} + top[i] * ${stride(input, "y")} + left[i] * ${stride(input, "x")};
% for _, operand in ipairs(beside_results()) do
    ${operand}_rows[i] = ${row_offset(operand)};
% end
}
