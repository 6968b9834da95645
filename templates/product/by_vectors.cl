% -- Covers a panel's `vectors` with calls of `multiply`, each from the vector `v` on.
% -- Reads: vectors. Declares: v.
% takes(multiply)
int v = 0;
#ifdef __AVX512F__
if (vectors == 4) {
    % multiply(4)
    v = 4;
} else if (vectors >= 2) {
    % multiply(2)
    v = 2;
}
#endif
#pragma nounroll
for (; v < vectors; v++) {
    % multiply(1)
}
