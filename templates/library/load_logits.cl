// Logits of a row, as floats. A NaN, and what is past the row, is minus infinity.
% takes(name, type, lanes)
% local V = vector(types.f32, lanes)
INLINE ${V} ${name}(global const ${type.storage} *row, const long stride, const int n, const int first)
{
    ${V} values = -INFINITY;
    if (stride == 1 && first + ${lanes} <= n) {
        values = ${decode(load("row + first", type, lanes), type, lanes)};
    } else {
#pragma nounroll
        for (int at = min(first + ${lanes}, n) - 1; at >= first; at--) {
            values = values.s0${("0123456789abcde"):sub(1, lanes - 1)};
            values.s0 = ${decode("row[at * stride]", type, 1)};
        }
    }
    return values > -INFINITY ? values : (${V})-INFINITY;
}
