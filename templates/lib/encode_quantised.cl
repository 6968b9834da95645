// The nearest code, within the range. A NaN gives the zero point.
% takes(name, type, lanes)
% local floats = vector(types.f32, lanes)
INLINE ${vector(type, lanes)} ${name}(const ${floats} value, const kiln_quant quant)
{
    const ${floats} low = ${type.code.min} - quant.zero_point, high = ${type.code.max} - quant.zero_point;
    ${floats} steps = value / quant.step;
    steps = steps < low ? low : steps > high ? high : steps == steps ? steps : (${floats})0;
    steps = ${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})} ? steps : rint(steps);
    // Adding 1.5 * 2^23 leaves the nearest even integer in the low bits.
    const ${vector(types.i32, lanes)} nearest = as_${vector(types.i32, lanes)}(steps + 12582912.0f) - 0x4b400000;
    return convert_${vector(type, lanes)}(nearest + quant.zero_point);
}
