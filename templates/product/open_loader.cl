% -- Finds a work-item's chunks of one operand, as loaders.lua describes. Lines past the result repeat its last one.
% -- Reads: self, first_row, last_row, first_column, last_column, k_begin, k_end.
% -- Declares: NAME_chunk, NAME_line, NAME_is_aligned; NAME_at[] or weights_column; in a window, top[] and left[].
% -- For a prologue: images[]. For bytes: NAME_has_words.
% -- For block-quantised weights: weights_codes[], weights_scales[] and weights_zeros[].
% takes(loader)
% local name, operand, lanes, count = loader.name, loader.operand, loader.lanes, loader.count
% local function each_width(body)
%   body("is_aligned", lanes)
%   if has_bytes then
%     body("has_words", 4)
%   end
% end
const int ${name}_chunk = self % ${loader.chunks_per_line};
const int ${name}_line = self / ${loader.chunks_per_line};
% if name == "input" then
int input_at[${count}];
%   if has_prologue then
int images[${count}];
%   end
%   if has_window then
int top[${count}], left[${count}];
%   end
#pragma unroll
for (int i = 0; i < ${count}; i++) {
    const int row = min(first_row + ${loader.own_line}, last_row);
    % locate_row("row")
%   if has_prologue then
    images[i] = image;
%   end
%   if has_window then
    top[i] = y * job.y.stride - job.y.before;
    left[i] = x * job.x.stride - job.x.before;
    input_at[i] = image * ${stride(operand, "image")} + top[i] * ${stride(operand, "y")} +
        left[i] * ${stride(operand, "x")};
%   else
    input_at[i] = ${row_offset(operand)};
%   end
}
%   each_width(function(flag, width)
const bool input_${flag} = ${stride(operand, "column")} == 1 && ${is_aligned(operand, width, { "image", "y", "x" })}
    && (job.channels == job.result.k || job.channels % ${width} == 0)${width < lanes and " && k_end % 4 == 0" or ""};
%   end)
% elseif loader.is_decoded then
${nbits.type(lanes)} weights_codes[${count}];
float weights_scales[${count}], weights_zeros[${count}];
%   include("product/fetch_nbits.cl", { loader = loader, only_loads = true })
% elseif loader.is_k_major then
int weights_at[${count}];
#pragma unroll
for (int i = 0; i < ${count}; i++) {
    weights_at[i] = min(${loader.column_of(loader.own_line)}, last_column) * ${stride(operand, "column")};
}
%   each_width(function(flag, width)
const bool weights_${flag} = ${stride(operand, "channel")} == 1 && ${is_aligned(operand, width, { "column" })} &&
%     if width < lanes then
    k_end % 4 == 0 &&
%     end
%     if has_window and has_bytes then
    (job.is_flat || (job.channels % ${width} == 0 && ${is_aligned(operand, width, { "tap_y", "tap_x" })}));
%     else
    job.is_flat;
%     end
%   end)
% else
const int weights_column = first_column + weights_chunk * ${lanes};
const bool weights_is_aligned = weights_column > last_column || (job.is_flat && ${stride(operand, "column")} == 1 &&
    ${is_aligned(operand, lanes, { "channel" })});
% end
