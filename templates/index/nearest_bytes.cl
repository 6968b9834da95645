// The lowest byte of each lane is the value, rounded and saturated. The next two bytes are 0.
% takes(name)
INLINE uint16 ${name}(const float16 value)
{
    const float16 raised = value > 0.0f ? value : 0.0f;
    const float16 kept = raised < 255.0f ? raised : 255.0f;
    return as_uint16((${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})} ? kept : rint(kept)) + 0x1p23f);
}
