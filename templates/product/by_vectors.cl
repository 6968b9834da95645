% -- Covers a panel's `vectors` with calls of `multiply`, each from the vector `v` on.
% -- Reads: vectors. Declares: v.
% takes(multiply)
int v = 0;
if (${use("has_wide_blocks", "product/has_wide_blocks.cl", {})}() && vectors > 1) {
    % branches({ 2, 3, 4 }, function(count) return "vectors == " .. count end, multiply)
    v = vectors;
}
#pragma nounroll
for (; v < vectors; v++) {
    % multiply(1)
}
