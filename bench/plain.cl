// The plain OpenCL kernels that Kiln is compared with. The host picks one by defining its name in
// capitals, and sets PER_ITEM to the bytes that one work-item takes.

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

#if defined(READS) || defined(READS_ABREAST)
// For a CPU: reads its run as one stream, or as four abreast. It writes the xor of the run's words.
#ifdef READS
enum { WAYS = 1 };
#define NAME reads
#else
enum { WAYS = 4 };
#define NAME reads_abreast
#endif
kernel void NAME(global const uint16 *restrict source, global uint *restrict target)
{
    const size_t first = get_global_id(0) * (PER_ITEM / 64), length = PER_ITEM / 64 / WAYS;
    uint16 bits = 0;
    for (size_t i = first; i < first + length; i++) {
        for (int way = 0; way < WAYS; way++) {
            bits ^= source[i + way * length];
        }
    }
    const uint4 folded = bits.lo.lo ^ bits.lo.hi ^ bits.hi.lo ^ bits.hi.hi;
    target[get_global_id(0)] = folded.x ^ folded.y ^ folded.z ^ folded.w;
}
#endif

#ifdef FILLS
kernel void fills(global const uint16 *restrict unused, global uint16 *restrict target)
{
    const size_t first = get_global_id(0) * (PER_ITEM / 64);
    for (size_t i = first; i < first + PER_ITEM / 64; i++) {
        target[i] = 0;
    }
}
#endif

#ifdef FILLS_STREAMING
kernel void fills_streaming(global const uint16 *restrict unused, global uint16 *restrict target)
{
    const size_t first = get_global_id(0) * (PER_ITEM / 64);
    for (size_t i = first; i < first + PER_ITEM / 64; i++) {
        __builtin_nontemporal_store((uint16)0, target + i);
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
