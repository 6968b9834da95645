// Whether the compiler offers AVX-512's permutes and packs, which no OpenCL C leads it to.
% takes()
#if defined(__clang__) && defined(__AVX512BW__)
#define HAS_AVX512 1
#else
#define HAS_AVX512 0
#endif
