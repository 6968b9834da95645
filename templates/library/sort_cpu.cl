% -- Leaves in `pool` the `sorted` best keys of those from `first` to `end`, best first: `wanted` of them, if there are
% -- so many. `rank`, `index` and `counts` are expressions of i: the two halves of its key, and whether it has one.
% takes(wanted, rank, index, counts)
% local sift = use("sift", "library/sift.cl", {})
int sorted = 0, next = first;
for (int i = first; i < end && sorted < ${wanted}; next = ++i) {
    pool[sorted] = upsample(${rank}, ${index});
    sorted += ${counts};
}
for (int at = sorted / 2 - 1; at >= 0; at--) {
    ${sift}(pool, sorted, at, pool[at]);
}
// Most blocks hold nothing that beats the heap's least, and the compiler vectorises that test.
for (; next < end && sorted > 0; next += 32) {
    const uint least = pool[0] >> 32;
    uint candidates = 0;
#pragma clang loop vectorize_width(16) interleave_count(1)
    for (int i = next; i < min(next + 32, end); i++) {
        candidates |= (uint)(${rank} >= least) << (i - next);
    }
    for (; candidates != 0; candidates &= candidates - 1) {
        const int i = next + 31 - clz(candidates & -candidates);
        const ulong key = upsample(${rank}, ${index});
        if (key > pool[0] && ${counts}) {
            ${sift}(pool, sorted, 0, key);
        }
    }
}
for (int last = sorted - 1; last > 0; last--) {
    const ulong least = pool[0];
    ${sift}(pool, last, 0, pool[last]);
    pool[last] = least;
}
