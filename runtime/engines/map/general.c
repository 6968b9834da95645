// map.general: any layout, one element at a time.
#include "engines/map/general_job.h"
#include "engines/map/map.h"
#include "shape/encode.h"

kiln_status kiln_general_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *space)
{
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    const kiln_general_job job = {.scale = kiln_scale_of(planner->call),
                                  .walk = kiln_space_walk(space, launch.operands),
                                  .row_length = (uint32_t)space->axis[0].extent};
    return KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.walk.count),
                       job);
}

const struct kiln_strategy kiln_map_general = {
    .name = "map.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_general_job),
    .always = true,
    .plan = kiln_general_plan,
};
