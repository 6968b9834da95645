// The sum of 0 * v down one column of the values: 0, unless the column holds a NaN or an infinity.
% takes(name, type)
INLINE float ${name}(global const ${vector(type, 1)} *column, const long key_stride, const int keys)
{
    float sum = 0;
#pragma nounroll
    for (int key = 0; key < keys; key++) {
        sum += 0.0f * ${decode("column[key * key_stride]", type, 1)};
    }
    return sum;
}
