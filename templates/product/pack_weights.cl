% -- Fills the panel with `count` of k, widened, for its `vectors` of columns.
% -- Reads: vectors, count, last_column, weights_shifts[]. Declares nothing. Sets panel[].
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
    for (int lane = 0; lane < vectors * 16; lane++) {
        const int v = lane / 16;
        const int from = min(${vector_start} + lane % 16, last_column) * ${stride(weights, "column")};
#pragma clang loop vectorize(disable) unroll(disable)
        for (int k = 0; k < count; k++) {
            ((${SUM} *)(panel[v] + k))[lane % 16] =
                ${widened_at(weights, "from + weights_shifts[k]", 1)};
        }
    }
}
