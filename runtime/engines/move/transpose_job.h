// The job of move.transpose.
#ifndef KILN_ENGINES_MOVE_TRANSPOSE_JOB_H
#define KILN_ENGINES_MOVE_TRANSPOSE_JOB_H

#include "shape/walk.h"

// The walk is over planes. The strides between rows are in these slots of the operands' deltas.
enum { KILN_TRANSPOSE_RANK = 6, KILN_OUTPUT_PITCH_SLOT = 6, KILN_INPUT_PITCH_SLOT = 7 };

typedef struct {
    uint64_t unused[5];
    kiln_walk walk;
    uint32_t height; // Of a plane of the input.
    uint32_t width;
    uint32_t also_unused[23];
    uint32_t stream; // The output is too large to be worth caching.
} kiln_transpose_job;

#endif
