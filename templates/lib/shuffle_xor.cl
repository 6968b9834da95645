// The value of the warp's lane whose number differs in these bits.
% takes(name)
#if ${has_ptx()}
INLINE float ${name}(const float value, const uint bits)
{
    float other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(bits));
    return other;
}
#endif
