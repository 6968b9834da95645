// The loop stays rolled, so that this rare case takes no registers from the usual one.
% takes(name, type, lanes)
% local V = vector(type, lanes)
INLINE ${V} ${name}(global const ${type.storage} *from, const long stride)
{
    ${V} result = 0;
#pragma nounroll
    for (int lane = 0; lane < ${lanes}; lane++, from += stride) {
        result = result.s${("1234567"):sub(1, lanes - 1)}0;
        result.s${lanes - 1} = *from;
    }
    return result;
}
