// Rounds to the nearest f16.
% takes(name, type, from, lanes)
INLINE ${vector(type, lanes)} ${name}(const ${vector(from, lanes)} value)
{
    ${vector(type, lanes)} raw;
    vstore_half${suffix(lanes)}_rte(value, 0, (half *)&raw);
    return raw;
}
