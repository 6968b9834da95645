// move.transpose: the input and the output are contiguous along different axes.
#include "engines/map/map.h"
#include "engines/move/move.h"
#include "engines/move/transpose_job.h"
#include "shape/encode.h"

// Most of a tile would be empty under this.
enum { SHORTEST_SIDE = 16 };

// The outer axis along which the input is contiguous, or 0.
static int contiguous_axis(const struct kiln_space *space)
{
    int axis = space->rank - 1;
    while (axis > 0 && space->axis[axis].stride[1] != 1) {
        axis--;
    }
    return axis;
}

static struct kiln_space planes_of(const struct kiln_space *space)
{
    struct kiln_space planes = *space;
    kiln_space_remove(&planes, contiguous_axis(space));
    kiln_space_remove(&planes, 0);
    kiln_space_simplify(&planes);
    return planes;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_axis *down = &space->axis[0];
    const struct kiln_axis *across = &space->axis[contiguous_axis(space)];
    if (across == down || down->stride[0] != 1 || kiln_abs(down->stride[1]) <= 1 ||
        kiln_min(down->extent, across->extent) < SHORTEST_SIDE ||
        planes_of(space).rank > KILN_TRANSPOSE_RANK) {
        return NULL;
    }
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel || kernel->tile == 0) {
        return NULL;
    }
    // move.tiles does better with tiles that are mostly empty, and on a GPU with misaligned rows.
    const bool is_aligned =
        down->stride[1] % kernel->lanes == 0 && across->stride[0] % kernel->lanes == 0;
    const bool suits = kiln_min(down->extent, across->extent) >= kernel->tile / 4 &&
                       (is_aligned || kernel->for_cpu);
    return suits || !kiln_tiles_choose(planner, &kiln_move_tiles, space) ? kernel : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const struct kiln_axis *down = &space->axis[0];
    const struct kiln_axis *across = &space->axis[contiguous_axis(space)];
    const struct kiln_space planes = planes_of(space);
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, 2);
    const kiln_transpose_job job = {.walk = kiln_space_walk(&planes, launch.operands),
                                    .height = (uint32_t)down->extent,
                                    .width = (uint32_t)across->extent,
                                    .stream = kiln_map_streams(planner, kernel, space)};
    launch.operands[0].delta[KILN_OUTPUT_PITCH_SLOT] = across->stride[0];
    launch.operands[1].delta[KILN_INPUT_PITCH_SLOT] = down->stride[1];
    const int64_t tiles =
        kiln_ceil_div(job.height, kernel->tile) * kiln_ceil_div(job.width, kernel->tile);
    return KILN_LAUNCH(planner, launch, job.walk.count * tiles, job);
}

const struct kiln_strategy kiln_move_transpose = {
    .name = "move.transpose",
    .needs = "a contiguous axis of 16 or more on each side",
    .revision = 1,
    .job_bytes = sizeof(kiln_transpose_job),
    .choose = choose,
    .plan = plan,
};
