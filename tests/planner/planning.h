// Calls planned with no device.
#ifndef PLANNER_PLANNING_H
#define PLANNER_PLANNING_H

#include "recipe/planner.h"

struct drawn_call {
    kiln_op op;
    int32_t axes[KILN_MAX_RANK]; // `op` points here, so the struct must not be copied.
    kiln_desc inputs[KILN_MAX_INPUTS];
    size_t input_count;
    kiln_desc output;      // Used only if there is no input.
    int64_t compute_units; // 0 for a random number.
};

// Draws operands of up to `elements` elements, and options, for one of a catalog's signatures.
void draw_call(const struct kiln_catalog *catalog, const struct kiln_signature *signature,
               int64_t elements, struct drawn_call *drawn);

// The caller frees the recipe, after a failure too.
kiln_status plan_call(const kiln_bundle *bundle, uint32_t target, const struct drawn_call *drawn,
                      struct kiln_recipe *recipe);

#endif
