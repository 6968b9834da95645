#ifndef ENGINES_REDUCE_REFERENCE_H
#define ENGINES_REDUCE_REFERENCE_H

#include "reference/judge.h"

bool judge_reduce(trial *self);

kiln_desc reduced_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count);

#endif
