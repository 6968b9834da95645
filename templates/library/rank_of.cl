// Orders values as unsigned integers. A NaN is the largest, and both zeros are equal.
% takes(name, type)
INLINE uint ${name}(const ${type.compute.storage} value)
{
% if type.class == "float" then
    const int bits = value == 0 ? 0 : as_int(value);
    return value != value ? UINT_MAX : bits ^ (bits >> 31 | INT_MIN);
% else
    return (uint)value${type.signed and " ^ 0x80000000" or ""};
% end
}
