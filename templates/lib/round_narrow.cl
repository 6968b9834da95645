// To the nearest even. A value past 2^22 may be off by one, but a narrow type saturates long before.
% takes(name)
INLINE float ${name}(const float value)
{
    return ${use("SUMS_ROUND_TO_NEAREST", "lib/sums_round.cl", {})} ? value + 12582912.0f - 12582912.0f : rint(value);
}
