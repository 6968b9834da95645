// One stage of a reduction: how its work is dealt out, and the launch that does it.
#ifndef KILN_PLAN_STAGE_H
#define KILN_PLAN_STAGE_H

#include "plan/planner.h"

// The most elements that one lane may add up, so that 32-bit sums of narrow integers cannot
// overflow and the error of a float sum keeps its bound.
enum { KILN_LANE_ELEMENTS = 8192 };

// The most kept axes, and the most reduced ones, in the walks of the fast strategies.
enum { KILN_FAST_RANK = 4 };

struct kiln_stage {
    const struct kiln_kernel *kernel;
    bool by_columns;
    bool finishes;
    struct kiln_space kept;
    struct kiln_space reduced;
    int64_t fold; // Reduced rows that lie side by side in the innermost kept axis.

    // Set by kiln_stage_deal.
    int64_t team;   // Work-items that share a task.
    int64_t chunk;  // Reduced elements in a task.
    int64_t splits; // Tasks for each output.
};

// Picks the team and the chunk that fill the device, with at most `max_splits` where it can.
void kiln_stage_deal(const struct kiln_planner *planner, struct kiln_stage *stage,
                     int64_t max_splits);

// Adds the launch for a box of the stage's kept axes, writing final results.
kiln_status kiln_stage_launch(struct kiln_planner *planner, const struct kiln_stage *stage,
                              const struct kiln_space *kept, struct kiln_launch **launch);

// Fills in what every reduce job has: the two walks and their sizes.
void kiln_stage_encode(const struct kiln_planner *planner, const struct kiln_space *kept,
                       const struct kiln_space *reduced, struct kiln_launch *launch);

// The strategy for few elements per output. It has one stage, and plans the whole call if it fits.
bool kiln_short_fits(const struct kiln_planner *planner, const struct kiln_space *space);
kiln_status kiln_short_plan(struct kiln_planner *planner, const struct kiln_space *space);

#endif
