// Each work-item has ${tile.rows} by 4 sums, and reads their operands straight from memory. It goes through k in runs,
// each within one tap of a window, so that the inner loops do not divide.
% takes(inputs, tile, widths, is_k_major)
% local input, weights, rows = inputs[1], inputs[2], tile.rows
% local function zero_terms(part)
%   include("product/zero_terms.cl", { part = part, rows = rows, vectors = 1, column_of = "first_column",
%     value_of = false, weights_of = false })
% end
% -- Whether an operand has aligned vectors at offsets that are never negative, which are cheaper to add to a pointer.
% local function has_vectors(operand, width, along, across)
%   return ("%s == 1 && %s && (%s) >= 0"):format(stride(operand, along), is_aligned(operand, width, across),
%     each(#across, function(index) return stride(operand, across[index + 1]) end, " | "))
% end
% -- Whether `width` neighbours along k can be taken at once. Runs then start at multiples of it.
% local function takes_width(width)
%   local tests = { has_vectors(input, width, "column", { "image", "y", "x" }),
%     ("(job.channels == job.result.k || job.channels %% %d == 0)"):format(width) }
%   if is_k_major and not nbits then
%     table.insert(tests, has_vectors(weights, width, "channel", { "column", "tap_y", "tap_x" }))
%   elseif not is_k_major then
%     table.insert(tests, has_vectors(weights, 4, "column", { "channel", "tap_y", "tap_x" }))
%     table.insert(tests, "first_column + 3 <= last_column")
%   end
%   return table.concat(tests, " && ")
% end
% local function or_narrower(index)
%   return ("%s ? %d : "):format(takes_width(widths[index + 1]), widths[index + 1])
% end
% -- Adds `left` elements, from k on.
% local function add_run()
    int input_at[${rows}], weights_at = ${nbits and "k" or "weights_shift"};
%   if has_prologue then
    int images[${rows}];
%   end
#pragma unroll
    for (int i = 0; i < ${rows}; i++) {
        % locate_row("min(first_row + i, last_row)")
%   if has_prologue then
        images[i] = image;
%   end
%   if has_window then
        const int source_y = y * job.y.stride - job.y.before + down;
        const int source_x = x * job.x.stride - job.x.before + right;
        input_at[i] = (uint)source_y < (uint)job.y.source & (uint)source_x < (uint)job.x.source
            ? image * ${stride(input, "image")} + source_y * ${stride(input, "y")} +
                source_x * ${stride(input, "x")} + channel * ${stride(input, "column")}
            : INT_MIN;
%   else
        input_at[i] = ${row_offset(input)} + input_shift;
%   end
    }
%   for _, width in ipairs(widths) do
#pragma nounroll
    for (; left >= ${width} && widest >= ${width}; left -= ${width}) {
        % include("product/register_step.cl",
        %   { input = input, weights = weights, rows = rows, width = width, is_k_major = is_k_major })
        weights_at += ${width}${nbits and "" or " * " .. stride(weights, "channel")};
    }
%   end
% end
% -- The kernel opens with the tile's first_row, first_column and split.
% tile_kernel({ by_item = true, reopens = true, early_count = nbits and 1 or has_weights_zero and 3 }, function()
    const int k_begin = split * job.k_per_split, k_end = min(job.result.k, k_begin + job.k_per_split);
    ${SUM4} sums[${rows}][1] = {${each(rows, ("{(%s)0}"):format(SUM4))}};
    const int widest = ${each(#widths - 1, or_narrower, "")}1;
% if input_zero then
    const int input_zero = ${given_zero};
% end
    % zero_terms("open")
% if has_window then
#pragma nounroll
    for (int next = k_begin; next < k_end;) {
        const int k = next;
        % include("product/locate_k.cl", {})
        int left = min(k_end - k, job.channels - channel);
        next += left;
        % add_run()
    }
% else
    const int k = k_begin;
    % include("product/locate_k.cl", {})
    int left = k_end - k;
    % add_run()
% end

    % reopen_tile(function()
    %   zero_terms("close")
    %   include("product/put_block.cl", { sums = "sums", rows = rows, vectors = 1, lanes = 4,
    %     row_of = "first_row + i", column_of = "first_column" })
    % end)
% end)
