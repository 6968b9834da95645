// The job of every strategy of the index engine.
#ifndef KILN_ENGINES_INDEX_INDEX_JOB_H
#define KILN_ENGINES_INDEX_INDEX_JOB_H

#include "shape/walk.h"

// An operand's last axes are indexed, and any before them are a batch. Its deltas hold the batch's
// walk from the front, and the stride of its last axis in KILN_LAST_AXIS_SLOT, with the others'
// before it.
enum { KILN_MAX_INDEXED_AXES = 6, KILN_LAST_AXIS_SLOT = 7, KILN_MAX_INDEX_SIZES = 22 };

// A launch's units are numbered by batch item, then by each loop from the outermost. A unit is a
// work-item's run along the innermost loop, or a work-group's task.
typedef struct {
    int64_t sizes[KILN_MAX_INDEX_SIZES];
    kiln_walk batch;
    kiln_divisor by_loop[KILN_MAX_INDEXED_AXES]; // Innermost first.
    uint32_t runs;                               // In the innermost loop.
    uint32_t first;
    uint32_t end;
    uint32_t unused;
} kiln_index_job;

#endif
