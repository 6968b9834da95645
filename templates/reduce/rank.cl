// An integer that sorts as the float does. A NaN beats every number.
% takes(nan)
INLINE long rank_of_float(const float value)
{
    const int magnitude = as_int(value) & INT_MAX;
    return isnan(value) ? ${nan} : as_int(value) < 0 ? -magnitude : magnitude;
}

// An integer that sorts as the value does, whatever its type.
#define RANK(value) (IS_FLOAT(value) ? rank_of_float(value) : (long)(value) ^ ((1 ? -1 : (value)) > 0 ? LONG_MIN : 0))
