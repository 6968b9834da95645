// Scaling by 2^112 moves the exponent's bias, and makes a denormal normal.
% takes(name)
INLINE float ${name}(const ushort raw)
{
    const uint shifted = (raw & 0x7fffU) << 13;
    const uint magnitude = shifted >= 0x0f800000 ? shifted | 0x7f800000 : as_uint(as_float(shifted) * 0x1p112f);
    return as_float(magnitude | (raw & 0x8000U) << 16);
}
