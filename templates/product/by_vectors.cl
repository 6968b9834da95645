% -- Covers a panel's `vectors` with calls of `multiply`, each from the vector `v` on.
% -- Reads: vectors. Declares: v.
% takes(multiply)
int v = 0;
#ifdef __AVX512F__
% for count = 2, 4 do
if (vectors == ${count}) {
    % multiply(count)
}
% end
v = vectors > 1 ? vectors : 0;
#endif
#pragma nounroll
for (; v < vectors; v++) {
    % multiply(1)
}
