% -- sigmoid or silu. A driver's exp costs more than this one, which takes no positive argument.
% takes(name, lanes, op)
% local V = vector(types.f32, lanes)
% local exponential = use("exponential_x" .. lanes, "softmax/exponential.cl",
%   { type = types.f32, lanes = lanes, up_to_a_factor = false })
INLINE ${V} ${name}(const ${V} x)
{
    const ${V} power = ${exponential}(-fabs(x));
% if op == "silu" then
    // The bound keeps an infinite x from meeting a power of 0.
    return (x < 0 ? power * (x < -100 ? (${V})-100 : x) : x) / (1 + power);
% else
    return (x < 0 ? power : (${V})1) / (1 + power);
% end
}
