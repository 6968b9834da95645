// The job of norm.rows and norm.general. A tile is some whole rows.
#ifndef KILN_ENGINES_NORM_NORM_JOB_H
#define KILN_ENGINES_NORM_NORM_JOB_H

#include "engines/layer/result_job.h"

typedef struct {
    kiln_result result;
    uint32_t log2_threads; // Two to this many work-items share a row.
    uint32_t stream;
} kiln_norm_job;

#endif
