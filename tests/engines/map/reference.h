#ifndef ENGINES_MAP_REFERENCE_H
#define ENGINES_MAP_REFERENCE_H

#include "reference/judge.h"

bool judge_map(trial *self);

// One product. The positions are in the two inputs and the output.
bool judge_product(trial *self, int64_t a, int64_t b, int64_t position);

#endif
