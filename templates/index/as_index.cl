% -- An index of any type as an int, rounded down and saturated.
% takes(name)
INLINE int narrow_index(const long index)
{
    return index < INT_MIN ? INT_MIN : index > INT_MAX ? INT_MAX : (int)index;
}

INLINE int floor_index(const float index)
{
    float fraction;
    return ${split_position(types.f32, 1)}(index, &fraction);
}

#define ${name}(index) (IS_FLOAT(index) ? floor_index(index) : narrow_index(index))
