// How a GPU's work-group, or a CPU's vector, shares out its rows.
#ifndef KILN_ENGINES_SOFTMAX_THREAD_GROUP_JOB_H
#define KILN_ENGINES_SOFTMAX_THREAD_GROUP_JOB_H

#include "shape/walk.h"

// It takes `width` rows at a time, with a thread group of `size` work-items for each.
typedef struct {
    kiln_divisor by_inner; // The width if `is_across`, and otherwise the size.
    uint32_t size;
    uint32_t width;
    uint32_t is_across; // Neighbouring work-items take neighbouring rows, not one row.
    uint32_t fan;       // The members that join the others' values first.
} kiln_thread_group;

#endif
