// Adds what is left of a team's sum.
% takes(name)
enum { PARTS = GROUP < ${limits.KILN_LEAST_THREADS} ? GROUP : ${limits.KILN_LEAST_THREADS} };

INLINE float ${name}(local const float *parts)
{
    float sum = 0;
#pragma unroll
    for (int at = 0; at < PARTS; at++) {
        sum += parts[at];
    }
    return sum;
}
