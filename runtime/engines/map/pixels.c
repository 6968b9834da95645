// map.pixels: a dense output of three or four channels.
#include "engines/map/map.h"
#include "engines/map/pixels_job.h"
#include "shape/encode.h"

// The layouts that templates/map/pixel_layouts.lua lists, by an input's two innermost strides.
static bool has_known_layout(const struct kiln_call *call, int64_t channels, int64_t pixel,
                             int64_t channel)
{
    if (call->rules->copies_bits) {
        return (pixel == channels && kiln_abs(channel) == 1) ||
               (pixel == -channels && channel == 1) || pixel == 1;
    }
    return (pixel == channels && channel == 1) || (pixel == 1 && channel == 0) || pixel == 0;
}

// The kernels are slow where a vector crosses the end of a row, and on a GPU so are the work-items
// beside it. So rows must be long, or a whole number of vectors.
bool kiln_pixel_rows_suit(const struct kiln_kernel *kernel, const struct kiln_axis *row, int rank)
{
    if (!kernel || rank > KILN_PIXELS_RANK) {
        return false;
    }
    const int64_t lanes = kernel->lanes;
    return row->extent % lanes == 0 ||
           row->extent >= lanes * (kernel->for_cpu || rank == 1 ? 8 : 64);
}

const struct kiln_kernel *kiln_pixels_choose(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space)
{
    const struct kiln_axis *channels = &space->axis[0];
    const struct kiln_axis *row = &space->axis[1];
    if (space->rank < 2 || channels->extent < 3 || channels->extent > 4 ||
        !kiln_space_is_dense(space, 0)) {
        return NULL;
    }
    for (int input = 1; input < space->operands; input++) {
        if (!has_known_layout(planner->call, channels->extent, row->stride[input],
                              channels->stride[input])) {
            return NULL;
        }
    }
    const struct kiln_kernel *kernel =
        kiln_planner_kernel(planner, strategy, (int)channels->extent);
    return kiln_pixel_rows_suit(kernel, row, space->rank - 1) ? kernel : NULL;
}

kiln_status kiln_pixels_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *space)
{
    struct kiln_space pixels = *space;
    kiln_space_remove(&pixels, 0);
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    const kiln_pixels_job job = {.scale = kiln_scale_of(planner->call),
                                 .walk = kiln_space_walk(&pixels, launch.operands),
                                 .row_length = (uint32_t)pixels.axis[0].extent,
                                 .stream = kiln_planner_streams(planner, kernel)};
    for (int operand = 0; operand < space->operands; operand++) {
        launch.operands[operand].delta[KILN_CHANNEL_SLOT] = space->axis[0].stride[operand];
    }
    return KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.walk.count),
                       job);
}

const struct kiln_strategy kiln_map_pixels = {
    .name = "map.pixels",
    .needs = "a dense output of 3 or 4 channels",
    .revision = 1,
    .job_bytes = sizeof(kiln_pixels_job),
    .choose = kiln_pixels_choose,
    .plan = kiln_pixels_plan,
};
