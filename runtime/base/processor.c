#include "base/processor.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

// A kernel uses these only beside AVX-512 or AVX2, so its compiler has found the registers usable.
struct kiln_processor kiln_host_processor(void)
{
    struct kiln_processor found = {false, false};
#if defined(__x86_64__)
    enum { AVX512_VNNI_BIT = 11, AVX_VNNI_BIT = 4 };
    unsigned eax = 0;
    unsigned ecx = 0;
    unsigned other = 0;
    if (__get_cpuid_count(7, 0, &eax, &other, &ecx, &other)) {
        found.has_avx512_vnni = ecx >> AVX512_VNNI_BIT & 1;
        found.has_avx_vnni = eax >= 1 && __get_cpuid_count(7, 1, &eax, &other, &other, &other) &&
                             eax >> AVX_VNNI_BIT & 1;
    }
#endif
    return found;
}
