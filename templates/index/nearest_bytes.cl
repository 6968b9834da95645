// The lowest byte of each lane is the value, rounded and saturated. The next one is 0.
% takes(name)
INLINE uint16 ${name}(const float16 value)
{
    const int zero = 0x4b400000;
    const float16 exact = ${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})} ? value : rint(value);
    const int16 bits = as_int16(exact + as_float(zero));
    const int16 raised = bits > zero ? bits : zero;
    return as_uint16(raised < zero + 255 ? raised : zero + 255);
}
