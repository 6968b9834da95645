// move.dynamic: reverse, with its axes in a tensor on the device.
#include "engines/move/dynamic_job.h"
#include "engines/move/move.h"
#include "shape/boxes.h"
#include "shape/encode.h"

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const struct kiln_call *call = planner->call;
    const struct kiln_geometry *axes = &call->operands[2];
    struct kiln_boxes boxes = {.whole = space, .limit = planner->max_elements};
    while (kiln_boxes_next(&boxes)) {
        struct kiln_launch launch = kiln_planner_begin(planner, kernel, 3);
        kiln_dynamic_job job = {.rank = (uint32_t)space->rank,
                                .count = (uint32_t)kiln_space_count(&boxes.box),
                                .innermost_first = call->options[KILN_INNERMOST_FIRST_OPTION].flag,
                                .signed_axes = axes->desc.type == KILN_I32,
                                .axis_count = (uint32_t)axes->count};
        kiln_space_encode_box(space, &boxes.box, KILN_BOX_FIELDS(job), launch.operands);
        launch.operands[2].delta[0] = axes->layout.strides[0];
        KILN_TRY(
            KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.count), job));
    }
    return KILN_OK;
}

const struct kiln_strategy kiln_move_dynamic = {
    .name = "move.dynamic",
    .revision = 1,
    .job_bytes = sizeof(kiln_dynamic_job),
    .always = true,
    .plan = plan,
};
