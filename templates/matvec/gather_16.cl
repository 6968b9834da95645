// 16 elements of the input's row, from k on.
% takes(name)
INLINE float16 ${name}(global const ${input.storage} *row, const int k, const long stride)
{
    if (stride == 1) {
        return ${widened(load("row + k", input.type, 16), input, 16)};
    }
    float16 values;
#pragma clang loop vectorize(disable) unroll(disable)
    for (int at = 0; at < 16; at++) {
        ((float *)&values)[at] = ${decode("row[(k + at) * stride]", input.type, 1)};
    }
    return values;
}
