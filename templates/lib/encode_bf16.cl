// Rounds to nearest even. A NaN is made quiet, so that it cannot round to infinity.
% takes(name, type, from, lanes)
% local words = vector(types.u32, lanes)
INLINE ${vector(type, lanes)} ${name}(const ${vector(from, lanes)} value)
{
    const ${words} bits = as_${words}(value);
    const ${words} rounded = value != value ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1);
    return convert_${vector(type, lanes)}(rounded >> 16);
}
