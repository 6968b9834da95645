INLINE ${vector(type.compute, lanes)} ${name}(const ${vector(type, lanes)} raw)
{
    return ${(type.decode:gsub("%$n", suffix(lanes)))};
}
