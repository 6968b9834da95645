#ifndef ENGINES_MOVE_REFERENCE_H
#define ENGINES_MOVE_REFERENCE_H

#include "reference/judge.h"

bool judge_move(trial *self);

kiln_desc moved_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count);

#endif
