// The job of map.flat.
#ifndef KILN_ENGINES_MAP_FLAT_JOB_H
#define KILN_ENGINES_MAP_FLAT_JOB_H

#include "engines/map/scale_job.h"

typedef struct {
    kiln_scale scale;
    uint32_t unused[17];
    uint32_t count;
    uint32_t also_unused[25];
    uint32_t stream; // The output is too large to be worth caching.
} kiln_flat_job;

#endif
