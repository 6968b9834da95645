// A segment of a row of logits, as floats. A NaN, and what is past the row, is minus infinity.
% takes(name, type, segment)
INLINE void ${name}(global const ${type.storage} *row, const long stride, const int n, const int number,
    float16 *values)
{
#pragma unroll
    for (int v = 0; v < ${segment // 16}; v++) {
        const int first = number * ${segment} + 16 * v;
        if (stride == 1 && first + 16 <= n) {
            values[v] = ${decode(load("row + first", type, 16), type, 16)};
        } else {
            float16 rest = -INFINITY;
#pragma nounroll
            for (int at = min(first + 16, n) - 1; at >= first; at--) {
                rest = (float16)(${decode("row[at * stride]", type, 1)}, rest.s01234567, rest.s89ab, rest.scde);
            }
            values[v] = rest;
        }
        values[v] = values[v] > -INFINITY ? values[v] : (float16)-INFINITY;
    }
}
