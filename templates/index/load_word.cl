// A pixel of three bytes comes with a byte of the pixel before it or, at a row's start, of the one after it.
% takes(name)
typedef struct __attribute__((packed)) {
    uint bits;
} unaligned_word;

INLINE uint ${name}(global const void *first)
{
    return ((global const unaligned_word *)first)->bits;
}
