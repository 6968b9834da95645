% local V = vector(type, lanes)
// e^x for x <= 0. A NaN stays one.
INLINE ${V} ${name}(const ${V} x)
{
% if type == types.f64 then
    return exp(x);
% else
#pragma OPENCL FP_CONTRACT ON
    // x = k ln 2 + r. Adding 1.5 * 2^23 leaves k in the low bits, ready to become an exponent.
    const ${V} shifted = x * 1.44269504f + 12582912.0f;
    const ${V} k = shifted - 12582912.0f;
    const ${V} r = k * 2.12194440e-4f + (k * -0.693359375f + x);
    ${V} series = r * 1.38888889e-3f + 8.33333333e-3f;
% for _, coefficient in ipairs({ "4.16666667e-2f", "1.66666667e-1f", "0.5f", "1.0f", "1.0f" }) do
    series = series * r + ${coefficient};
% end
    const ${V} power = as_${V}((as_${vector(types.u32, lanes)}(shifted) << 23) + 0x3f800000);
    return x < -87.0f ? (${V})0 : series * power;
% end
}
