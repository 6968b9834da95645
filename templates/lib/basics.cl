% -- The small functions that most kernels use.
% takes(on_cpu)
// Grids have two dimensions only because drivers limit each one.
INLINE uint group_number(void)
{
    return (uint)get_group_id(1) * (uint)get_num_groups(0) + (uint)get_group_id(0);
}

INLINE uint item_number(void)
{
    return GROUP == 1 ? 0 : (uint)get_local_id(0);
}

INLINE uint multiply_and_shift(const uint n, const uint multiplier, const uint shift)
{
    return (${on_cpu and "(uint)((ulong)n * multiplier >> 32)" or "mul_hi(n, multiplier)"} + n) >> shift;
}

// Mesa keeps a struct that is passed by value in scratch memory.
#define divide(n, by) multiply_and_shift(n, (by).multiplier, (by).shift)

// A hint, so the address need not be valid, which OpenCL's own prefetch does not promise.
INLINE void fetch_ahead(global const void *address)
{
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)(size_t)address);
#endif
}
