// The job of the strategies that normalise down the columns of each matrix, a few columns together.
#ifndef KILN_ENGINES_NORM_COLUMNS_JOB_H
#define KILN_ENGINES_NORM_COLUMNS_JOB_H

#include "engines/layer/result_job.h"

// A tile that holds only part of a set leaves its moments for a second launch to join.
enum { KILN_WHOLE_NORM = 0, KILN_ONLY_MOMENTS = 1, KILN_FROM_MOMENTS = 2 };

enum { KILN_MOST_NORM_COLUMNS = 256 };

// Each tile's moments are its columns' means, and then their variances.
typedef struct {
    kiln_result result;
    int32_t set_columns; // All the rows of this many columns share a mean and a variance.
    int32_t phase;
} kiln_norm_columns_job;

#endif
