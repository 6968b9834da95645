// The job of map.general and move.general.
#ifndef KILN_ENGINES_MAP_GENERAL_JOB_H
#define KILN_ENGINES_MAP_GENERAL_JOB_H

#include "engines/map/scale_job.h"

typedef struct {
    kiln_scale scale;
    kiln_walk walk;
    uint32_t row_length;
    uint32_t unused[25];
} kiln_general_job;

#endif
