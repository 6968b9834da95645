// Plans softmax and log_softmax. A row is never split, so there is one stage and no scratch.
#include "plan/stage.h"

// A serial work-item needs the least to hide its start, and gains nothing past the most.
enum { LEAST_SERIAL_ELEMENTS = 1 << 14, MOST_SERIAL_ELEMENTS = 1 << 19 };

struct rows {
    struct kiln_planner *planner;
    struct kiln_space along; // The one axis that is normalised.
    bool is_dense;           // In the output.
};

static int64_t serial_batch(const struct rows *rows, const struct kiln_kernel *kernel,
                            int64_t tasks, int64_t task_elements)
{
    const int64_t share = tasks / (rows->planner->compute_units * kernel->waves);
    return kiln_max(kiln_min(share, MOST_SERIAL_ELEMENTS / task_elements),
                    kiln_ceil_div(LEAST_SERIAL_ELEMENTS, task_elements));
}

// `per_task` is the rows in a task, and `team` the work-items that share it.
static kiln_status add_launch(const struct rows *rows, const struct kiln_kernel *kernel,
                              const struct kiln_space *kept, int64_t per_task, int64_t team)
{
    const int64_t tasks = kiln_space_count(kept) / per_task;
    const int64_t length = rows->along.axis[0].extent;
    const int64_t batch = kernel->serial ? serial_batch(rows, kernel, tasks, length * per_task) : 1;
    struct kiln_launch *launch = NULL;
    if (tasks == 0) {
        return KILN_OK;
    }
    KILN_TRY(kiln_planner_add(
        rows->planner, kernel,
        kiln_ceil_div(tasks * team, kiln_planner_group(rows->planner, kernel) * batch), 2,
        &launch));
    kiln_stage_encode(rows->planner, kept, &rows->along, launch);
    kiln_reduce_job *job = &launch->job.reduce;
    job->tasks = (uint32_t)tasks;
    job->batch = (uint32_t)batch;
    job->stream = kiln_planner_streams(rows->planner, kernel) && rows->is_dense &&
                  length % kernel->lanes == 0;
    job->team_shift = (uint32_t)__builtin_ctzll((uint64_t)team);
    return KILN_OK;
}

static bool is_contiguous(const struct kiln_axis *axis, const struct kiln_kernel *kernel)
{
    return kernel && axis->stride[0] == 1 && axis->stride[1] == 1 && axis->extent >= kernel->lanes;
}

static kiln_status plan_box(void *user, const struct kiln_space *box)
{
    const struct rows *rows = user;
    const struct kiln_kernel *kernel = kiln_planner_kernel(rows->planner, "rows", 0);
    if (is_contiguous(&rows->along.axis[0], kernel)) {
        int64_t team = 1;
        while (team < kiln_planner_group(rows->planner, kernel) &&
               team * kernel->unroll < rows->along.axis[0].extent / kernel->lanes) {
            team *= 2;
        }
        return add_launch(rows, kernel, box, 1, team);
    }
    struct kiln_space rest = *box;
    kernel = kiln_planner_kernel(rows->planner, "columns", 0);
    if (is_contiguous(&box->axis[0], kernel)) {
        const int64_t left_over = box->axis[0].extent % kernel->lanes;
        rest.axis[0].extent -= left_over;
        KILN_TRY(add_launch(rows, kernel, &rest, kernel->lanes, 1));
        kiln_space_narrow(&rest, 0, rest.axis[0].extent, left_over);
    }
    return add_launch(rows, kiln_planner_kernel(rows->planner, "general", 0), &rest, 1, 1);
}

kiln_status kiln_plan_softmax(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_space_of(call, 0, 1);
    space.axis[call->rank - 1 - __builtin_ctz(call->axes)].role = KILN_REDUCED;
    kiln_space_sort(&space, 0);
    const struct kiln_space kept = kiln_space_part(&space, KILN_KEPT);
    struct rows rows = {planner, kiln_space_part(&space, KILN_REDUCED),
                        kiln_space_is_dense(&space, 0)};
    const int64_t most = kiln_max(planner->max_elements / rows.along.axis[0].extent, 1);
    return kiln_space_each_box(&kept, most, false, plan_box, &rows);
}
