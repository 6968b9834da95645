% -- The exponential of an element less its row's maximum. With `up_to_a_factor` it may be off by a constant factor.
% takes(name, type, lanes, up_to_a_factor)
% local V = vector(type, lanes)
% if up_to_a_factor then
// 17.87 e^x for x <= 0, within 3e-6. The factor cancels in a softmax. A NaN stays one.
% else
// e^x for x <= 0. A NaN stays one.
% end
INLINE ${V} ${name}(${V} x)
{
% if type == types.f64 then
    return exp(x);
% else
#pragma OPENCL FP_CONTRACT ON
#if ${has_ptx()}
    // Unlike native_exp2, this instruction has a stated bound: 2 ulp.
    float ${each(lanes, "power#")};
%   for l = 0, lanes - 1 do
    __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(power${l}) : "f"(${lane("x", l, lanes)} * 1.44269504f));
%   end
    return ${build(type, lanes, "power#")};
#endif
    // At -88 the power of two below becomes 0.
    x = x < -88.0f ? (${V})-88.0f : x;
    // x / ln 2 = k + f. Adding 1.5 * 2^23 + 127 leaves k in the low bits, ready to be an exponent.
#if ${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})}
    const ${V} shifted = x * 1.44269504f + 12583039.0f;
#else
    const ${V} shifted = rint(x * 1.44269504f) + 12583039.0f;
#endif
    const ${V} f = x * 1.44269504f + (12583039.0f - shifted);
%   if up_to_a_factor then
    // A minimax quartic for 2^f on [-1/2, 1/2]. Leaving its scale free saves a multiplication.
    const ${V} square = f * f + 12.3868976f;
    const ${V} series = square * (square * 0.173293077f + f) - 8.71797116f;
%   else
    // A minimax quintic for 2^f on [-1/2, 1/2], within 1e-7.
    ${V} series = 0.00132647273f;
%     for _, term in ipairs { "0.00967151305f", "0.0555073375f", "0.240222421f", "0.693146978f", "1.0f" } do
    series = series * f + ${term};
%     end
%   end
    return series * as_${V}(as_${vector(types.u32, lanes)}(shifted) << 23);
% end
}
