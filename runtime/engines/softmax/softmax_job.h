// The job of softmax.general and softmax.rows.
#ifndef KILN_ENGINES_SOFTMAX_SOFTMAX_JOB_H
#define KILN_ENGINES_SOFTMAX_SOFTMAX_JOB_H

#include "shape/walk.h"

// The walk is over rows. An operand's stride along a row is in this slot of its deltas.
enum { KILN_SOFTMAX_RANK = 7, KILN_ROW_SLOT = 7 };

// A task is one row.
typedef struct {
    uint64_t unused[6];
    kiln_divisor period[8];
    uint64_t also_unused[2];
    uint32_t levels;
    uint32_t unused_too[2];
    uint32_t tasks;
    uint32_t length; // Of a row.
    uint32_t padding[2];
    uint32_t log2_threads; // 2^log2_threads work-items share a task.
    uint32_t batch;        // Tasks for each work-item.
    uint32_t more_padding[4];
    uint32_t stream; // The output is too large to be worth caching.
} kiln_softmax_job;

#endif
