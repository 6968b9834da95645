// Adds to each of BLOCK pairs of sums the products of `count` pairs of vectors and the elements of one line of a
// matrix. Lines past the last one repeat it.
% takes(name, type)
% local function each_sum(body)
#pragma unroll
    for (int j = 0; j < BLOCK; j++) {
        % body(0)
        % body(1)
    }
% end
#ifdef __AVX512F__
enum { BLOCK = 8 };
#else
enum { BLOCK = 2 };
#endif
INLINE void ${name}(float16 (*sums)[2], float16 (*vectors)[2], const int count,
    global const ${vector(type, 1)} *matrix, const long element_stride, const long line_stride, const int last_line)
{
    float16 block[BLOCK][2];
    global const ${vector(type, 1)} *lines[BLOCK];
#pragma unroll
    for (int j = 0; j < BLOCK; j++) {
        // Without volatile, PoCL works this out again for each element.
        const volatile long offset = min(j, last_line) * line_stride;
        lines[j] = matrix + offset;
    }
    % each_sum(function(side)
    block[j][${side}] = sums[j][${side}];
    % end)
    for (long at = 0, along = 0; at < count; at++, along += element_stride) {
        % each_sum(function(side)
        %   local element, sum = decode(load("lines[j] + along", type, 1), type, 1), ("block[j][%d]"):format(side)
        ${sum} = ${multiply_add(("vectors[at][%d]"):format(side), "(float16)" .. element, sum, 16)};
        % end)
    }
    % each_sum(function(side)
    sums[j][${side}] = block[j][${side}];
    % end)
}
