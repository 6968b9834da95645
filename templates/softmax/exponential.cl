% local V = vector(type, lanes)
% -- Minimax fits of (2^f - 1) / f on [-1/2, 1/2]. They err by 3e-6 and by 1e-7 of 2^f.
% local series = coarse and { "0.00958285343f", "0.0559064285f", "0.240240986f", "0.693124193f" }
%   or { "0.00132647273f", "0.00967151305f", "0.0555073375f", "0.240222421f", "0.693146978f" }
// e^x for x <= 0. A NaN stays one.
INLINE ${V} ${name}(${V} x)
{
% if type == types.f64 then
    return exp(x);
% else
#pragma OPENCL FP_CONTRACT ON
    // At -88 the power of two below becomes 0.
    x = x < -88.0f ? (${V})-88.0f : x;
    // x / ln 2 = k + f. Adding 1.5 * 2^23 + 127 leaves k in the low bits, ready to be an exponent.
    const ${V} shifted = x * 1.44269504f + 12583039.0f;
    const ${V} f = x * 1.44269504f + (12583039.0f - shifted);
    ${V} series = ${series[1]};
%   for term = 2, #series + 1 do
    series = series * f + ${series[term] or "1.0f"};
%   end
    return series * as_${V}(as_${vector(types.u32, lanes)}(shifted) << 23);
% end
}
