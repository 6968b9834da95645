// The weights of 16 logits, which are 0 if they lie more than `reach` below the largest. The largest weighs 1.
% takes(name)
% local power = use("power_x16", "softmax/exponential.cl", { type = types.f32, lanes = 16, up_to_a_factor = false })
INLINE float16 ${name}(const float16 logits, const float largest, const float reach, const float coldness)
{
    return largest - logits <= reach ? ${power}((logits - largest) * coldness) : (float16)0;
}
