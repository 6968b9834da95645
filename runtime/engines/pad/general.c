// pad.general: any layout, one element at a time.
#include "engines/pad/general_job.h"
#include "engines/pad/pad.h"
#include "shape/boxes.h"
#include "shape/encode.h"

enum { NO_GAP = KILN_MAX_RANK };

static kiln_status plan_boxes(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *space, int gap_axis)
{
    const union kiln_option_value *options = planner->call->options;
    struct kiln_boxes boxes = {.whole = space, .limit = planner->max_elements};
    while (kiln_boxes_next(&boxes)) {
        struct kiln_launch launch = kiln_planner_begin(planner, kernel, 2);
        kiln_pad_general_job job = {.value = options[KILN_PAD_VALUE].bits,
                                    .rank = (uint32_t)space->rank,
                                    .count = (uint32_t)kiln_space_count(&boxes.box),
                                    .gap_axis = (uint32_t)gap_axis,
                                    .mode = options[KILN_PAD_MODE].word};
        kiln_space_encode_box(space, &boxes.box, KILN_BOX_FIELDS(job), launch.operands);
        launch.buffers[1] = planner->buffers[planner->call->rules->writes_padding ? 0 : 1];
        KILN_TRY(
            KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.count), job));
    }
    return KILN_OK;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    return plan_boxes(planner, kernel, space, NO_GAP);
}

kiln_status kiln_pad_plan_slabs(struct kiln_planner *planner, const struct kiln_space *slabs,
                                int gap_axis)
{
    return plan_boxes(planner, kiln_planner_kernel(planner, &kiln_pad_general, 0), slabs, gap_axis);
}

const struct kiln_strategy kiln_pad_general = {
    .name = "pad.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_pad_general_job),
    .always = true,
    .plan = plan,
};
