// The softmax engine. In the spaces that its strategies get, the last axis runs along the rows, and
// the others count them.
#ifndef KILN_ENGINES_SOFTMAX_SOFTMAX_H
#define KILN_ENGINES_SOFTMAX_SOFTMAX_H

#include "engines/softmax/thread_group_job.h"
#include "recipe/planner.h"

extern const struct kiln_strategy *const kiln_softmax_strategies[];
extern const struct kiln_strategy kiln_softmax_short, kiln_softmax_strided;

static inline const struct kiln_axis *kiln_softmax_row(const struct kiln_space *space)
{
    return &space->axis[space->rank - 1];
}

// Encodes the walk over the rows, and the strides along them.
void kiln_softmax_encode(const struct kiln_space *space, kiln_divisor *period,
                         kiln_operand *operands);

kiln_thread_group kiln_thread_group_of(int64_t size, int64_t width, bool is_across);

// As many thread groups of neighbours as can each hold a row, at `unroll` elements to a member, or
// one.
kiln_thread_group kiln_thread_group_along(int64_t group, int64_t unroll, int64_t length);

#endif
