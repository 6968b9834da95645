// The softmax engine. A row is never split, so there is one stage and no temporary. In the spaces
// that its strategies get, the last axis runs along the rows, and the others count them.
#ifndef KILN_ENGINES_SOFTMAX_SOFTMAX_H
#define KILN_ENGINES_SOFTMAX_SOFTMAX_H

#include "recipe/planner.h"

extern const struct kiln_strategy *const kiln_softmax_strategies[];

#endif
