// map.planar: from a first input of pixels, three or four elements apart, to a plane for each
// channel.
#include "engines/map/map.h"
#include "engines/map/planar_job.h"
#include "shape/encode.h"

static int64_t pixel_width(const struct kiln_space *space)
{
    return kiln_abs(space->axis[0].stride[1]);
}

// The axis of the first input's channels, or 0 if only one is taken.
static int channel_axis(const struct kiln_space *space)
{
    int axis = space->rank - 1;
    while (axis > 0 && (kiln_abs(space->axis[axis].stride[1]) != 1 ||
                        space->axis[axis].extent > pixel_width(space))) {
        axis--;
    }
    return axis;
}

const struct kiln_kernel *kiln_planar_choose(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space)
{
    const struct kiln_axis *row = &space->axis[0];
    const int64_t width = pixel_width(space);
    bool fits = row->stride[0] == 1 && (width == 3 || width == 4);
    for (int input = 2; input < space->operands; input++) {
        fits = fits && (row->stride[input] == 0 || row->stride[input] == 1);
    }
    const struct kiln_kernel *kernel =
        fits ? kiln_planner_kernel(planner, strategy, (int)width) : NULL;
    return kiln_pixel_rows_suit(kernel, row, space->rank - (channel_axis(space) > 0)) ? kernel
                                                                                      : NULL;
}

kiln_status kiln_planar_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *space)
{
    struct kiln_space pixels = *space;
    struct kiln_axis channels = {.extent = 1};
    const int axis = channel_axis(space);
    if (axis > 0) {
        // Reversed channels are the same planes, written in the other order.
        if (pixels.axis[axis].stride[1] < 0) {
            kiln_space_flip(&pixels, axis);
        }
        channels = pixels.axis[axis];
        kiln_space_remove(&pixels, axis);
    }
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    const int64_t lowest = kiln_space_lowest(&pixels, 1);
    const kiln_planar_job job = {.scale = kiln_scale_of(planner->call),
                                 .walk = kiln_space_walk(&pixels, launch.operands),
                                 .row_length = (uint32_t)pixels.axis[0].extent,
                                 .channels = (uint32_t)channels.extent,
                                 .lowest_pixel = (int32_t)lowest,
                                 .highest_pixel = (int32_t)(lowest + kiln_space_span(&pixels, 1)),
                                 .stream = kiln_map_streams(planner, kernel, space)};
    for (int operand = 0; operand < space->operands; operand++) {
        launch.operands[operand].delta[KILN_CHANNEL_SLOT] = channels.stride[operand];
    }
    return KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.walk.count),
                       job);
}

const struct kiln_strategy kiln_map_planar = {
    .name = "map.planar",
    .needs = "pixels of 3 or 4 channels in, and planes out",
    .revision = 1,
    .job_bytes = sizeof(kiln_planar_job),
    .choose = kiln_planar_choose,
    .plan = kiln_planar_plan,
};
