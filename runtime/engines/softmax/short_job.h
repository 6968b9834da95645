// The job of softmax.short.
#ifndef KILN_ENGINES_SOFTMAX_SHORT_JOB_H
#define KILN_ENGINES_SOFTMAX_SHORT_JOB_H

#include "engines/softmax/thread_group_job.h"

// Both operands are dense. A block is `stride` rows that lie among each other, and a work-group
// takes a tile of whole blocks.
typedef struct {
    kiln_thread_group thread_group;
    kiln_divisor by_stride;
    uint32_t stride; // Along a row.
    uint32_t length;
    uint32_t tile_rows;
    uint32_t count; // Of all elements.
} kiln_softmax_short_job;

#endif
