// The job of reduce.columns and reduce.broadcast.
#ifndef KILN_ENGINES_REDUCE_COLUMNS_JOB_H
#define KILN_ENGINES_REDUCE_COLUMNS_JOB_H

#include "engines/reduce/results_job.h"

// A task is one chunk of the reduced elements for one tile of outputs, and a work-group does it.
typedef struct {
    kiln_results results;
    int64_t lowest; // The offsets of the first input that may be read.
    int64_t highest;
    kiln_divisor period[8];
    kiln_divisor by_tiles;
    kiln_divisor by_row_vectors;
    uint32_t kept_levels;
    uint32_t reduced_levels;
    uint32_t tiles;
    uint32_t tasks;
    uint32_t length;     // Reduced elements for each output.
    uint32_t row_length; // The innermost kept extent.
    uint32_t chunk;
    uint32_t log2_threads; // 2^log2_threads work-items share a vector of outputs.
    uint32_t tile_vectors; // Vectors of outputs: in a tile, in a row, and in all.
    uint32_t row_vectors;
    uint32_t vectors;
    uint32_t fold;        // Reduced rows that were laid side by side.
    uint32_t output_type; // 0 writes partial results.
    uint32_t stream;      // The output is too large to be worth caching.
} kiln_columns_job;

#endif
