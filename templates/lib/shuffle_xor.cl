// The value of the warp's lane whose number differs in these bits. Only code under HAS_PTX may call it.
% takes(name)
INLINE float ${name}(const float value, const uint bits)
{
    float other = value;
#if ${has_ptx()}
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(bits));
#endif
    return other;
}
