% -- Fills the panel of weights from `column` on, unless its first block of rows will, and finds the next panel.
% -- Reads: column, vectors, k_start, count, and what bound_tile.cl declares.
% -- Declares: is_wide; and but for weights in blocks, is_filled_late, k_stride, next_panel, pace. Sets panel[].
% takes(inputs, tile, vector_start)
% local weights = inputs[2]
const bool is_wide = ${use("has_wide_blocks", "product/has_wide_blocks.cl", {})}() && column + 64 <= end_column;
% if nbits then
#pragma nounroll
for (int v = 0; v < vectors; v++) {
    const int first = ${vector_start};
    % include("product/pack_nbits.cl", { inputs = inputs })
}
% else
const bool has_rows = ${stride(weights, "column")} == 1, is_filled_late = is_wide && has_rows;
if (!is_filled_late) {
    % include("product/pack_weights.cl", { weights = weights, vector_start = vector_start })
}
const bool is_last_panel = column + 64 >= end_column, has_next = !is_last_panel || k_start + count < job.result.k;
const long k_stride = ${stride(weights, "channel")};
global const ${weights.storage} *const next_panel =
    in2 + (is_last_panel ? (k_start + count) * k_stride + first_column : k_start * k_stride + column + 64);
// Between them, the blocks of rows ask for all of it.
const int pace = has_rows && has_next ? (8 * ${tile.block_rows} + padded_rows - 1) / padded_rows : 0;
% end
