#ifndef KILN_PLAN_PLAN_H
#define KILN_PLAN_PLAN_H

#include "plan/planner.h"
#include "tensor/tensor.h"

#include <kiln/plan.h>

// More than any planner uses: a box may get any of an engine's kernels.
enum { KILN_MAX_PLAN_KERNELS = 12 };

// A kernel object and the arguments that it holds, so that a run sets only those that changed.
struct kiln_bound_kernel {
    const struct kiln_kernel *record;
    cl_kernel handle;
    const struct kiln_launch *launch; // Null if nothing is known to be set.
    uint64_t serials[KILN_MAX_OPERANDS];
    int64_t origins[KILN_MAX_OPERANDS];
};

struct kiln_plan {
    struct kiln_object object;
    kiln_context *context;
    const struct kiln_shelf *shelf;
    struct kiln_call call; // The pointers in its `op` are the caller's, and no longer valid.
    struct kiln_recipe recipe;
    struct kiln_bound_kernel kernels[KILN_MAX_PLAN_KERNELS];
};

// The plan's slot for a kernel: the one that has it, or else the first that is free.
struct kiln_bound_kernel *kiln_plan_slot(kiln_plan *plan, const struct kiln_kernel *record);

#endif
