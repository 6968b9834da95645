// Whether the processor has the form of VNNI that dot_cpu.cl uses at this width.
% takes(name)
INLINE bool ${name}(const uint processor)
{
#if defined(__AVX512F__)
    return processor & ${limits.KILN_HAS_AVX512_VNNI};
#elif defined(__AVX2__)
    return processor & ${limits.KILN_HAS_AVX_VNNI};
#else
    return false;
#endif
}
