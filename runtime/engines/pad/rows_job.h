// The job of pad.rows and pad.short. Its operands' deltas are plain strides.
#ifndef KILN_ENGINES_PAD_ROWS_JOB_H
#define KILN_ENGINES_PAD_ROWS_JOB_H

#include "engines/pad/mode_job.h"

enum { KILN_PAD_ROWS_RANK = 4 };

typedef struct {
    int64_t origin[8]; // Where the box starts on each axis, counted from the input's first index.
    int64_t extent[8]; // The input's.
    uint64_t value;
    kiln_divisor by_size[8];
    kiln_divisor by_channels;
    uint32_t size[8]; // The box that this launch covers.
    uint32_t rank;
    uint32_t count;
    int32_t highest; // The input's last offset, or -1 if it is empty.
    uint32_t mode;
    uint32_t channels; // Elements that move as one along axis 0.
    uint32_t stream;   // The output is too large to be worth caching.
    uint32_t unused[4];
} kiln_pad_rows_job;

#endif
