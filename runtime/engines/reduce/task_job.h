// The job of reduce.general, reduce.rows and reduce.finish.
#ifndef KILN_ENGINES_REDUCE_TASK_JOB_H
#define KILN_ENGINES_REDUCE_TASK_JOB_H

#include "engines/reduce/results_job.h"

// A task is one chunk of one output's elements, and a thread group shares it.
typedef struct {
    kiln_results results;
    uint64_t unused[2];
    kiln_divisor period[8];
    kiln_divisor by_outputs;
    kiln_divisor by_row_length;
    uint32_t kept_levels;
    uint32_t reduced_levels;
    uint32_t outputs;
    uint32_t tasks;
    uint32_t length;     // Reduced elements for each output.
    uint32_t row_length; // The innermost reduced extent.
    uint32_t chunk;
    uint32_t log2_threads; // A thread group is 2^log2_threads work-items.
    uint32_t batch;        // Tasks for each work-group.
    uint32_t also_unused[3];
    uint32_t output_type; // 0 writes partial results.
    uint32_t stream;      // The output is too large to be worth caching.
} kiln_task_job;

#endif
