#ifndef ENGINES_PAD_REFERENCE_H
#define ENGINES_PAD_REFERENCE_H

#include "reference/judge.h"

bool judge_pad(trial *self);

kiln_desc padded_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count);

// The pad op whose result fill_border must leave in and around a tensor.
kiln_op border_as_pad(const kiln_op *op, const kiln_desc *tensor);

#endif
