% -- Adds padding times the panel to a block's `own` sums. That is 0, or NaN where a weight is not finite.
% -- Reads: own, vectors, k_start, count, panel[]. Declares nothing. Sets has_blank_sums and blank_sums[].
% takes(tile)
if (!has_blank_sums) {
    ${SUM16} ${each(4, "sum# = 0")};
#pragma nounroll
    for (int k = 0; k < count; k++) {
% for v = 0, 3 do
        sum${v} += 0 * panel[min(${v}, vectors - 1)][k];
% end
    }
    ${each(4, "blank_sums[#] = sum#;", " ")}
    has_blank_sums = true;
}
#pragma nounroll
for (int at = 0; at < ${4 * tile.block_rows}; at++) {
    if (at % 4 < vectors) {
        own[at] = k_start == 0 ? blank_sums[at % 4] : own[at] + blank_sums[at % 4];
    }
}
