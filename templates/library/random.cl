% -- One block of random numbers. Each depends only on the seed, the stream and its place.
% takes(length, normal)
% local uniform = use("uniform", "library/uniform.cl", {})
const int end = min(n - block * ${length}, ${length}) + block * ${length};
% if normal then
// The Box-Muller transform makes two at a time.
for (int i = block * ${length} + 2 * self; i < end; i += 2 * GROUP) {
    const float radius = sqrt(-2 * log(1 - ${uniform}(seed, stream, i)));
    const float turn = 2 * ${uniform}(seed, stream, i + 1);
    NUMBERS(i) = radius * cospi(turn);
    if (i + 1 < end) {
        NUMBERS(i + 1) = radius * sinpi(turn);
    }
}
% else
for (int i = block * ${length} + self; i < end; i += GROUP) {
    NUMBERS(i) = ${uniform}(seed, stream, i);
}
% end
