% -- As library/sort_cpu.cl, but it may sort more keys than are wanted.
% takes(wanted, rank, index, counts)
% local key = ("%s ? upsample(%s, %s) : 0"):format(counts, rank, index)
% local kept = math.min(local_bytes // 16, 1024)
local ulong keys[${kept} > GROUP ? ${kept} : GROUP], bound;
local int found;
// If each work-item finds its best key, then the worst that is wanted among those is a bound.
ulong best = 0;
#pragma unroll 8
for (int i = first + self; i < (${wanted} <= GROUP ? end : 0); i += GROUP) {
    best = max(best, (ulong)(${key}));
}
keys[self] = best;
if (self == 0) {
    bound = 1;
    found = 0;
}
barrier(CLK_LOCAL_MEM_FENCE);
int better = 0;
for (int other = 0; other < (best > 0 ? GROUP : 0); other++) {
    better += keys[other] > best;
}
if (best > 0 && better == ${wanted} - 1) {
    bound = best;
}
barrier(CLK_LOCAL_MEM_FENCE);
const ulong least = bound;
#pragma unroll 8
for (int i = first + self; i < (${wanted} > 0 ? end : 0); i += GROUP) {
    const ulong key = ${key};
    if (key >= least) {
        const int place = atomic_inc(&found);
        pool[place] = key;
        if (place < ${kept}) {
            keys[place] = key;
        }
    }
}
barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
// A few keys each count those that beat them. More go through a bitonic network.
const int sorted = found;
for (int i = self; i < (sorted <= ${kept} ? sorted : 0); i += GROUP) {
    const ulong key = keys[i];
    int place = 0;
#pragma unroll 8
    for (int other = 0; other < sorted; other++) {
        place += keys[other] > key;
    }
    pool[place] = key;
}
const uint networked = sorted <= ${kept} ? 0 : sorted;
for (uint span = 1, stride = 1; span < networked; stride = stride == 1 ? span *= 2 : stride / 2) {
    for (uint i = self; i < sorted; i += GROUP) {
        const uint other = i ^ (stride == span ? 2 * span - 1 : stride);
        if (other > i && other < sorted && pool[other] > pool[i]) {
            const ulong key = pool[i];
            pool[i] = pool[other];
            pool[other] = key;
        }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}
barrier(CLK_GLOBAL_MEM_FENCE);
