// NVIDIA's driver, and clang when it makes PTX, take inline PTX.
% takes()
#if defined(__NVPTX__) || defined(__NV_CL_C_VERSION)
#define HAS_PTX 1
#else
#define HAS_PTX 0
#endif
