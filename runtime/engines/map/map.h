// The map engine: each output element comes from the inputs' elements at the same index. The move
// engine uses its planners too, for copies between two sets of strides.
#ifndef KILN_ENGINES_MAP_MAP_H
#define KILN_ENGINES_MAP_MAP_H

#include "engines/map/scale_job.h"
#include "recipe/planner.h"

extern const struct kiln_strategy kiln_map_flat, kiln_map_pixels, kiln_map_planar, kiln_map_tiles,
    kiln_map_rows, kiln_map_general;

// mul's options, and what its kernels take for them.
extern const struct kiln_option kiln_scale_options[];
kiln_status kiln_scale_check(const struct kiln_call *call, kiln_type output);
kiln_scale kiln_scale_of(const struct kiln_call *call);

// Orders and merges the axes so that the output is written front to back.
void kiln_map_order(struct kiln_space *space);

// Orders the space, and plans each box of it with the op's best strategy.
kiln_status kiln_map_plan_space(struct kiln_planner *planner, struct kiln_space *space);

// Whether a kernel should write this box of the output past the caches.
static inline bool kiln_map_streams(const struct kiln_planner *planner,
                                    const struct kiln_kernel *kernel, const struct kiln_space *box)
{
    return kiln_planner_streams(planner, kernel) && kiln_space_is_dense(box, 0);
}

kiln_status kiln_general_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *space);

// Whether the rows kernel, which may be null, suits the space.
bool kiln_rows_suit(const struct kiln_kernel *kernel, const struct kiln_space *space);
kiln_status kiln_rows_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                           const struct kiln_space *space);

// Whether a kernel that walks over pixels, which may be null, suits rows of them.
bool kiln_pixel_rows_suit(const struct kiln_kernel *kernel, const struct kiln_axis *row, int rank);
const struct kiln_kernel *kiln_pixels_choose(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space);
kiln_status kiln_pixels_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *space);

const struct kiln_kernel *kiln_planar_choose(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space);
kiln_status kiln_planar_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *space);

const struct kiln_kernel *kiln_tiles_choose(const struct kiln_planner *planner,
                                            const struct kiln_strategy *strategy,
                                            const struct kiln_space *space);
kiln_status kiln_tiles_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                            const struct kiln_space *space);

#endif
