// Adds to each of BLOCK sums the products of `count` vectors and the elements of one line of a matrix. Lines past the
// last one repeat it.
% takes(name, type)
#ifdef __AVX512F__
enum { BLOCK = 8 };
#else
enum { BLOCK = 4 };
#endif
INLINE void ${name}(float16 *sums, const float16 *vectors, const int count,
    global const ${vector(type, 1)} *matrix, const long element_stride, const long line_stride, const int last_line)
{
    float16 block[BLOCK];
    global const ${vector(type, 1)} *lines[BLOCK];
#pragma unroll
    for (int j = 0; j < BLOCK; j++) {
        block[j] = sums[j];
        // Without volatile, PoCL works this out again for each element.
        const volatile long offset = min(j, last_line) * line_stride;
        lines[j] = matrix + offset;
    }
    for (long at = 0, along = 0; at < count; at++, along += element_stride) {
#pragma unroll
        for (int j = 0; j < BLOCK; j++) {
            const float16 element = ${decode(load("lines[j] + along", type, 1), type, 1)};
            block[j] = ${multiply_add("vectors[at]", "element", "block[j]", 16)};
        }
    }
#pragma unroll
    for (int j = 0; j < BLOCK; j++) {
        sums[j] = block[j];
    }
}
