% -- NVIDIA's instructions that the softmax needs.
% takes()
// The value of the lane whose number differs in these bits.
INLINE float exchanged(const float value, const int bits)
{
    float other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(value), "r"(bits));
    return other;
}

INLINE float quick_exp(const float power)
{
    float result;
    __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(power * 1.44269504f));
    return result;
}
