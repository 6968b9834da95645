// The floats that the lowest five bits of the offsets name. PoCL's shuffle2 takes them one at a time.
% takes(name)
INLINE float16 ${name}(float *window, const int16 offsets)
{
    const float16 low = ${peek("window", types.f32, 16)};
    const float16 high = ${peek("window + 16", types.f32, 16)};
#if ${has_avx512()}
    return __builtin_ia32_vpermi2varps512(low, offsets, high);
#else
    return shuffle2(low, high, as_uint16(offsets));
#endif
}
