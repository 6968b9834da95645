// The job of map.planar and move.planar, which walk over pixels as map.pixels does.
#ifndef KILN_ENGINES_MAP_PLANAR_JOB_H
#define KILN_ENGINES_MAP_PLANAR_JOB_H

#include "engines/map/pixels_job.h"

typedef struct {
    kiln_scale scale;
    kiln_walk walk;
    uint32_t row_length;
    uint32_t channels; // The planes to write, which may be fewer than a pixel's elements.
    uint32_t unused[3];
    int32_t lowest_pixel; // The least and the greatest offset of a pixel in the first input.
    uint32_t also_unused[8];
    int32_t highest_pixel;
    uint32_t unused_too[10];
    uint32_t stream; // The output is too large to be worth caching.
} kiln_planar_job;

#endif
