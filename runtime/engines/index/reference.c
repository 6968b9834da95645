#include "op/reference.h"

// Its kernels are reached only through pipelines, so no call of one can be drawn.
const struct kiln_reference kiln_index_reference = {0};
