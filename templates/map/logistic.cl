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
    const ${V} top = x < 0 ? power * (x < -100 ? (${V})-100 : x) : x;
% else
    const ${V} top = x < 0 ? power : (${V})1;
% end
#if ${has_clang_ptx()}
    // Clang would round the quotient exactly, which takes a branch for each lane. This is within 1 ulp.
    float ${each(lanes, "inverse#")};
% for l = 0, lanes - 1 do
    __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse${l}) : "f"(1 + ${lane("power", l, lanes)}));
% end
    return top * ${build(types.f32, lanes, "inverse#")};
#endif
    return top / (1 + power);
}
