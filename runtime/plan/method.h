// Picks the strategy for a reduction's first stage.
#ifndef KILN_PLAN_METHOD_H
#define KILN_PLAN_METHOD_H

#include "plan/stage.h"

struct kiln_method {
    struct kiln_space space; // Simplified, with the reduced axes marked.
    const struct kiln_kernel *kernel;
    bool is_short;
    bool by_columns;

    // The inner axes whose partial results lie in one run.
    int block_rank;

    // If not 0, the block is too narrow to read well alone, so the first stage keeps all of it and
    // this many indices of the reduced axis outside it.
    int64_t fold;
};

// `budget` is how many partial results scratch memory may hold.
struct kiln_method kiln_choose_method(const struct kiln_planner *planner, int64_t budget);

#endif
