// The job of map.pixels and move.pixels.
#ifndef KILN_ENGINES_MAP_PIXELS_JOB_H
#define KILN_ENGINES_MAP_PIXELS_JOB_H

#include "engines/map/scale_job.h"

// The walk is over pixels. An operand's channel stride is in this slot of its deltas.
enum { KILN_PIXELS_RANK = 4, KILN_CHANNEL_SLOT = 7 };

typedef struct {
    kiln_scale scale;
    kiln_walk walk;
    uint32_t row_length;
    uint32_t unused[24];
    uint32_t stream; // The output is too large to be worth caching.
} kiln_pixels_job;

#endif
