// Weights that are read once should be the first to leave the cache, so that a decoder's keys and values stay there.
% takes(name, words)
% local W = vector(types.u32, words)
% has_ptx()
INLINE ${W} ${name}(global const void *address)
{
#if HAS_PTX && ${words} == 4
    uint a, b, c, d;
    __asm__ volatile("ld.global.cs.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"((ulong)address));
    return (uint4)(a, b, c, d);
#else
    return *(global const ${W} *)address;
#endif
}
