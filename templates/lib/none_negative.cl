// As !any(lanes), which PoCL tests with a branch for each lane.
% takes(name)
INLINE bool ${name}(const int16 lanes)
{
    const int8 eight = lanes.lo | lanes.hi;
    const long2 two = as_long2(eight.lo | eight.hi);
    return ((two.x | two.y) & 0x8000000080000000UL) == 0;
}
