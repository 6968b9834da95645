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

INLINE uint divide(const uint n, const kiln_divisor by)
{
    return (${on_cpu and "(uint)((ulong)n * by.multiplier >> 32)" or "mul_hi(n, by.multiplier)"} + n) >> by.shift;
}

// A hint, so the address need not be valid, which OpenCL's own prefetch does not promise.
INLINE void fetch_ahead(global const void *address)
{
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)(size_t)address);
#endif
}
