// map.flat: every operand is contiguous.
#include "engines/map/flat_job.h"
#include "engines/map/map.h"

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    for (int operand = 0; operand < space->operands; operand++) {
        if (!kiln_space_is_dense(space, operand)) {
            return NULL;
        }
    }
    return kiln_planner_kernel(planner, strategy, 0);
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    for (int operand = 0; operand < space->operands; operand++) {
        launch.operands[operand].base = space->base[operand];
    }
    const kiln_flat_job job = {.scale = kiln_scale_of(planner->call),
                               .count = (uint32_t)kiln_space_count(space),
                               .stream = kiln_planner_streams(planner, kernel)};
    return KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.count), job);
}

const struct kiln_strategy kiln_map_flat = {
    .name = "map.flat",
    .needs = "contiguous operands",
    .revision = 1,
    .job_bytes = sizeof(kiln_flat_job),
    .choose = choose,
    .plan = plan,
};
