% -- Fills one vector of the panel with `count` of k, from the 16 columns that start at `first`. The rest of the last
% -- word is 0.
% -- Reads: v, first, k_start, count, words, last_column. Declares: by_column, by_k, last_lane. Sets panel[v].
% takes(weights)
% local transposed = use("transposed_words", "product/transposed_words.cl", {})
const int by_column = ${stride(weights, "column")}, by_k = ${stride(weights, "channel")};
const int last_lane = min(last_column - first, 15);
if (by_k == 1 && (job.is_flat || job.channels % 4 == 0)) {
    const int room = job.is_flat ? max(last_column * by_column, 0) + job.result.k : INT_MIN;
    for (int k = k_start, length; k < k_start + count; k += length) {
        % include("product/locate_k.cl", {})
        length = min(k_start + count - k, ${has_window and "job.is_flat ? 64 : min(job.channels - channel, 64)" or 64});
        ${transposed}((global const uchar *)in2, first * by_column + weights_shift, last_lane, by_column, 1, length,
            room, panel[v] + (k - k_start) / 4);
    }
    continue;
}
for (int at = 0; at < count; at++) {
    const int k = k_start + at;
    % include("product/locate_k.cl", {})
    global const uchar *const from = (global const uchar *)in2 + (first * by_column + weights_shift);
    uchar16 bytes;
    if (by_column == 1 && last_lane == 15) {
        bytes = ${load("from", types.u8, 16)};
    } else {
#pragma clang loop vectorize(disable) unroll(disable)
        for (int lane = 0; lane < 16; lane++) {
            ((uchar *)&bytes)[lane] = from[min(lane, last_lane) * by_column];
        }
    }
    panel[v][at / 4] = (at % 4 ? panel[v][at / 4] : 0) | convert_int16(bytes) << at % 4 * 8;
}
