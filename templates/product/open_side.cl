% -- Declares what a work-item needs to fetch its chunks of one side. Lines past the result repeat its last one.
% takes(side)
% local name, operand, lanes = side.name, side.operand, side.lanes
const int ${name}_chunk = ${side.member} % ${side.per_line};
const int ${name}_line = ${side.member} / ${side.per_line};
% if name == "input" then
int input_at[${side.count}]${has_window and (", top[#], left[#]"):gsub("#", side.count) or ""};
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
    const int row = min(first_row + input_line + i * ${side.step}, last_row);
    % split_row("row")
%   if has_window then
    top[i] = y * job.y.stride - job.y.before;
    left[i] = x * job.x.stride - job.x.before;
    input_at[i] = image * ${stride(operand, "image")} + top[i] * ${stride(operand, "y")} +
        left[i] * ${stride(operand, "x")};
%   else
    input_at[i] = ${row_offset(operand)};
%   end
}
const bool input_is_aligned = ${stride(operand, "column")} == 1 && ${is_aligned(operand, lanes, { "image", "y", "x" })}
    && (job.channels == job.result.terms || job.channels % ${lanes} == 0);
% elseif side.is_deep then
int weights_at[${side.count}];
#pragma unroll
for (int i = 0; i < ${side.count}; i++) {
    weights_at[i] = min(first_column + weights_line + i * ${side.step}, last_column) * ${stride(operand, "column")};
}
const bool weights_is_aligned = job.is_flat && ${stride(operand, "channel")} == 1 &&
    ${is_aligned(operand, lanes, { "column" })};
% else
const int weights_column = first_column + weights_chunk * ${lanes};
const bool weights_is_aligned = weights_column > last_column || (job.is_flat && ${stride(operand, "column")} == 1 &&
    ${is_aligned(operand, lanes, { "channel" })} && weights_column + ${lanes} <= job.result.columns);
% end
