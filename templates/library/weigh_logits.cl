// The weights of logits, which are 0 if they lie more than `reach` below the largest. The largest weighs 1.
% takes(name, lanes)
% local V = vector(types.f32, lanes)
% local power = use("power_x" .. lanes,
%   "softmax/exponential.cl", { type = types.f32, lanes = lanes, up_to_a_factor = false })
INLINE ${V} ${name}(const ${V} logits, const float largest, const float reach, const float coldness)
{
    return largest - logits <= reach ? ${power}((logits - largest) * coldness) : (${V})0;
}
