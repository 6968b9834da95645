% -- Fills the panel with `count` of k, widened, for its `vectors` of columns.
% -- Reads: vectors, count, last_column, weights_shifts[], channels_left[]. Declares nothing. Sets panel[].
% takes(weights, vector_start)
if (${stride(weights, "column")} == 1 && job.result.columns >= 16) {
    for (int k = 0; k < count; k++) {
#pragma unroll
        for (int v = 0; v < 4; v++) {
            if (v < vectors) {
                panel[v][k] = ${widened_at(weights, "weights_shifts[k] + " .. vector_start, 16)};
            }
        }
    }
} else {
    for (int v = 0; v < vectors; v++) {
        const int first = ${vector_start}, by_column = ${stride(weights, "column")};
        for (int k = 0, length; k < count; k += length) {
            length = ${has_window and "job.is_flat ? count : min(channels_left[k], count - k)" or "count"};
            ${rows_to_lanes(weights)}(in2 + (first * by_column + weights_shifts[k]), by_column, last_column - first,
                ${stride(weights, "channel")}, length, panel[v] + k, 1);
        }
    }
}
