// Whether one instruction picks sixteen floats out of 32.
% takes()
#if defined(__clang__) && defined(__AVX512F__)
#define PICKS_QUICKLY 1
#else
#define PICKS_QUICKLY 0
#endif
