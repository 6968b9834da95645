// The plain OpenCL kernels that Kiln is compared with. The host picks one by defining its name in
// capitals, and sets PER_ITEM to the bytes that one work-item copies.

#ifdef VECTORS
// For a GPU: neighbouring work-items copy neighbouring vectors, with all their loads in flight.
kernel void vectors(global const uint4 *restrict source, global uint4 *restrict target)
{
    const size_t step = get_local_size(0);
    const size_t first = get_group_id(0) * step * (PER_ITEM / 16) + get_local_id(0);
    uint4 values[PER_ITEM / 16];
    for (int i = 0; i < PER_ITEM / 16; i++) {
        values[i] = source[first + i * step];
    }
    for (int i = 0; i < PER_ITEM / 16; i++) {
        target[first + i * step] = values[i];
    }
}
#endif

#ifdef RUNS
// For a CPU: each work-item copies one long run.
kernel void runs(global const uint16 *restrict source, global uint16 *restrict target)
{
    const size_t first = get_global_id(0) * (PER_ITEM / 64);
    for (size_t i = first; i < first + PER_ITEM / 64; i++) {
        target[i] = source[i];
    }
}
#endif

#ifdef STREAMS
// The same, with stores that bypass the cache and so need not read the target first.
kernel void streams(global const uint16 *restrict source, global uint16 *restrict target)
{
    const size_t first = get_global_id(0) * (PER_ITEM / 64);
    for (size_t i = first; i < first + PER_ITEM / 64; i++) {
        __builtin_nontemporal_store(source[i], target + i);
    }
}
#endif

// These do nothing. Like Kiln's kernels, they take their buffers and one argument by value.

#ifdef BARE1
kernel void bare1(global uchar *out, global const uchar *a, ulong arguments)
{
}
#endif

#ifdef BARE2
kernel void bare2(global uchar *out, global const uchar *a, global const uchar *b, ulong arguments)
{
}
#endif
