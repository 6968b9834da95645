// What the host's processor has that a CPU driver's name for it does not tell.
#ifndef KILN_BASE_PROCESSOR_H
#define KILN_BASE_PROCESSOR_H

#include <stdbool.h>

struct kiln_processor {
    bool has_avx512_vnni;
    bool has_avx_vnni;
};

struct kiln_processor kiln_host_processor(void);

#endif
