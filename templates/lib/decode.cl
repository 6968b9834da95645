% -- From a stored type to its computing type, by the expression in the table of types.
% takes(name, type, lanes)
INLINE ${vector(type.compute, lanes)} ${name}(const ${vector(type, lanes)} raw)
{
    return ${(type.decode:gsub("%$n", suffix(lanes)))};
}
