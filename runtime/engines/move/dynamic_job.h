// The job of move.dynamic. Its operands' deltas are plain strides.
#ifndef KILN_ENGINES_MOVE_DYNAMIC_JOB_H
#define KILN_ENGINES_MOVE_DYNAMIC_JOB_H

#include "shape/walk.h"

typedef struct {
    int64_t origin[8]; // The index of the box's first element on each axis.
    int64_t extent[8]; // The input's.
    uint64_t unused;
    kiln_divisor by_size[8];
    uint64_t also_unused;
    uint32_t size[8]; // The box that this launch covers.
    uint32_t rank;
    uint32_t count;
    uint32_t unused_too[4];
    uint32_t innermost_first;
    uint32_t signed_axes;
    uint32_t axis_count;
    uint32_t padding;
} kiln_dynamic_job;

#endif
