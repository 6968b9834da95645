% -- A built-in elementwise op, as a function that users' expressions may call.
% takes(name, row, real)
% local T = real.storage
INLINE ${T} ${name}(const ${T} x${row.params and (", const %s %s"):format(T, row.params[1].name) or ""})
{
    return ${(row.expr:gsub("%$T", T))};
}
