// What the jobs of all reductions share.
#ifndef KILN_ENGINES_REDUCE_RESULTS_JOB_H
#define KILN_ENGINES_REDUCE_RESULTS_JOB_H

#include "shape/walk.h"

// A job has two walks in one array: kept axes from the front, and reduced axes from the back.
// The fast strategies walk at most KILN_FAST_RANK axes of each kind.
enum { KILN_FAST_RANK = 4, KILN_REDUCED_SLOT = 7 };

// The most elements that one lane may add up, so that 32-bit sums of narrow integers cannot
// overflow and the error of a float sum keeps its bound.
enum { KILN_LANE_ELEMENTS = 8192 };

// Where a launch's results go, and what they mean. Each job starts with it.
typedef struct {
    int64_t total;        // Elements behind each final output, for a mean.
    int64_t first_index;  // Of this launch's first reduced element.
    int64_t split_stride; // Between one output's partial results.
    int64_t index_offset; // From the partial values to their indices, in 8-byte words.
} kiln_results;

#endif
