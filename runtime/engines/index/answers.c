#include "op/answers.h"

// Its kernels are reached only through pipelines, so no call of one can be drawn.
const struct kiln_answers kiln_index_answers = {0};
