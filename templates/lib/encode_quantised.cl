// The nearest quantised value, within the range. A NaN gives the zero point.
% takes(name, type, lanes)
% local integer = type.quantised_as
% local floats = vector(types.f32, lanes)
INLINE ${vector(type, lanes)} ${name}(const ${floats} value, const kiln_quant quant)
{
    const ${floats} low = ${integer.min} - quant.zero_point, high = ${integer.max} - quant.zero_point;
    ${floats} unrounded = value / quant.scale;
    unrounded = unrounded < low ? low : unrounded > high ? high : unrounded == unrounded ? unrounded : (${floats})0;
    unrounded = ${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})} ? unrounded : rint(unrounded);
    // Adding 1.5 * 2^23 leaves the nearest even integer in the low bits.
    const ${vector(types.i32, lanes)} nearest = as_${vector(types.i32, lanes)}(unrounded + 12582912.0f) - 0x4b400000;
    return convert_${vector(type, lanes)}(nearest + quant.zero_point);
}
