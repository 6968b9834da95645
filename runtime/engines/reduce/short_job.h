// The job of reduce.short.
#ifndef KILN_ENGINES_REDUCE_SHORT_JOB_H
#define KILN_ENGINES_REDUCE_SHORT_JOB_H

#include "engines/reduce/results_job.h"

// A work-group makes one tile of outputs.
typedef struct {
    kiln_results results;
    uint64_t unused[2];
    kiln_divisor period[8];
    uint64_t also_unused[2];
    uint32_t kept_levels;
    uint32_t reduced_levels;
    uint32_t outputs;
    uint32_t tiles;
    uint32_t length;     // Reduced elements for each output.
    uint32_t row_length; // The innermost reduced extent.
    uint32_t unused_too[2];
    uint32_t tile_outputs;
    uint32_t tile_elements; // Of the input: in a tile, and in all.
    uint32_t elements;
    uint32_t padding;
    uint32_t output_type;
    uint32_t stream; // The output is too large to be worth caching.
} kiln_short_job;

#endif
