// An integer's power, which wraps.
% takes(name, type)
% local T, U = type.storage, types.integer(math.max(type.size, 4), false).storage
INLINE ${T} ${name}(const ${T} base, const ${T} exponent)
{
% if type.signed then
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
% end
    ${U} result = 1, square = base;
    for (${U} bits = exponent; bits != 0; bits >>= 1) {
        result *= bits & 1 ? square : 1;
        square *= square;
    }
    return result;
}
