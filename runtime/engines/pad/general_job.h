// The job of pad.general. Its operands' deltas are plain strides.
#ifndef KILN_ENGINES_PAD_GENERAL_JOB_H
#define KILN_ENGINES_PAD_GENERAL_JOB_H

#include "engines/pad/mode_job.h"

typedef struct {
    int64_t origin[8]; // Where the box starts on each axis, counted from the input's first index.
    int64_t extent[8]; // The input's.
    uint64_t value;
    kiln_divisor by_size[8];
    uint64_t unused;
    uint32_t size[8]; // The box that this launch covers.
    uint32_t rank;
    uint32_t count;
    uint32_t gap_axis; // Along it the box skips the input's own indices. 8 for none.
    uint32_t mode;
    uint32_t also_unused[6];
} kiln_pad_general_job;

#endif
