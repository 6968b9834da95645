// Rounds to the nearest even. Adding 0.5 leaves a denormal's bits at the bottom of the sum.
% takes(name)
INLINE ushort ${name}(const float value)
{
    const int magnitude = as_int(value) & 0x7fffffff;
    const int normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const int denormal = as_int(as_float(magnitude) + 0.5f) - 0x3f000000;
    const int finite = magnitude < 0x38800000 ? denormal : normal;
    const int bits = magnitude > 0x7f800000 ? 0x7e00 : magnitude >= 0x47800000 ? 0x7c00 : finite;
    return bits | (as_uint(value) >> 16 & 0x8000);
}
