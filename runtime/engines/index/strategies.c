// index.general and index.rows give each work-item a run of outputs. index.tasks gives each
// work-group a task.
#include "engines/index/index.h"
#include "shape/boxes.h"
#include "shape/encode.h"

static bool is_packed(const struct kiln_geometry *operand, const struct kiln_index_form *form)
{
    int64_t dense = 1;
    int64_t span = 0;
    bool packed = true;
    for (int32_t back = 1; back <= form->rank; back++) {
        const int64_t extent = form->extents[form->rank - back];
        const int64_t stride = kiln_stride_from_end(operand, back);
        packed = packed && (back > form->packed || extent <= 1 || stride == dense);
        dense *= back <= form->packed ? extent : 1;
        span += kiln_abs(stride) * kiln_max(extent - 1, 0);
    }
    return packed && span <= INT32_MAX;
}

static const struct kiln_kernel *choose_packed(const struct kiln_planner *planner,
                                               const struct kiln_strategy *strategy,
                                               const struct kiln_space *batch)
{
    struct kiln_index_form forms[KILN_MAX_OPERANDS] = {0};
    bool fits = kiln_index_forms(planner->call, forms) == KILN_OK;
    for (int at = 0; fits && at < batch->operands; at++) {
        fits = is_packed(&planner->call->operands[at], &forms[at]);
    }
    return fits ? kiln_planner_kernel(planner, strategy, 0) : NULL;
}

// Fills in the job's loops, and gives the units of one batch item.
static kiln_status count_units(const struct kiln_call *call, int64_t run, kiln_index_job *job,
                               int64_t *units)
{
    const struct kiln_numbers loops = call->options[KILN_INDEX_LOOPS].numbers;
    *units = 1;
    for (size_t at = 0; at < loops.count; at++) {
        const int64_t extent =
            kiln_ceil_div(kiln_min(kiln_max(loops.items[at], 0), INT32_MAX), at == 0 ? run : 1);
        job->runs = at == 0 ? (uint32_t)extent : job->runs;
        job->by_loop[at] = kiln_divisor_of(kiln_max(extent, 1));
        *units = kiln_min(*units * extent, INT32_MAX);
    }
    return *units <= INT32_MAX / 2
               ? KILN_OK
               : KILN_FAIL(KILN_UNSUPPORTED,
                           "one item of the batch is past the limit of 2^30 elements");
}

static double inner_trips(const struct kiln_call *call)
{
    const struct kiln_numbers across = call->options[KILN_INDEX_ACROSS].numbers;
    double trips = 1;
    for (size_t at = 0; at < across.count; at++) {
        trips *= (double)across.items[at];
    }
    return trips;
}

// `per_group` units share a work-group, and `most` share a launch.
static kiln_status launch_units(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *batch, int64_t run, int64_t per_group,
                                int64_t most)
{
    const struct kiln_call *call = planner->call;
    const struct kiln_numbers sizes = call->options[KILN_INDEX_SIZES].numbers;
    struct kiln_index_form forms[KILN_MAX_OPERANDS] = {0};
    kiln_index_job job = {0};
    int64_t units = 0;
    KILN_TRY(kiln_index_forms(call, forms));
    KILN_TRY(count_units(call, run, &job, &units));
    for (size_t at = 0; at < sizes.count; at++) {
        job.sizes[at] = sizes.items[at];
    }
    struct kiln_boxes boxes = {.whole = batch, .limit = kiln_max(most / kiln_max(units, 1), 1)};
    while (units > 0 && kiln_boxes_next(&boxes)) {
        struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
        job.batch = kiln_space_walk(&boxes.box, launch.operands);
        for (int at = 0; at < batch->operands; at++) {
            for (int32_t back = 1; back <= forms[at].rank; back++) {
                launch.operands[at].delta[KILN_LAST_AXIS_SLOT + 1 - back] =
                    kiln_stride_from_end(&call->operands[at], back);
            }
        }
        for (int64_t first = 0; first < units * job.batch.count; first += most) {
            job.first = (uint32_t)first;
            job.end = (uint32_t)kiln_min(first + most, units * job.batch.count);
            KILN_TRY(
                KILN_LAUNCH(planner, launch, kiln_ceil_div(job.end - job.first, per_group), job));
        }
    }
    return KILN_OK;
}

// A kernel's `unroll` is the runs that each of its work-items takes.
static kiln_status plan_runs(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *batch)
{
    const int64_t run = (int64_t)kernel->lanes * kernel->run;
    return launch_units(planner, kernel, batch, run,
                        kiln_planner_group(planner, kernel) * kernel->unroll,
                        kiln_planner_most_units(planner, kernel, run, inner_trips(planner->call)));
}

static kiln_status plan_tasks(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    enum { USUAL_TASK = 1 << 12 };
    return launch_units(planner, kernel, batch, 1, 1,
                        kiln_planner_most_units(planner, kernel, USUAL_TASK,
                                                inner_trips(planner->call) / USUAL_TASK));
}

const struct kiln_strategy kiln_index_rows = {
    .name = "index.rows",
    .needs = "contiguous rows of pixels, and images under 2^31 elements",
    .revision = 1,
    .job_bytes = sizeof(kiln_index_job),
    .choose = choose_packed,
    .plan = plan_runs,
};
const struct kiln_strategy kiln_index_general = {
    .name = "index.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_index_job),
    .always = true,
    .plan = plan_runs,
};
const struct kiln_strategy kiln_index_tasks = {
    .name = "index.tasks",
    .revision = 1,
    .job_bytes = sizeof(kiln_index_job),
    .always = true,
    .plan = plan_tasks,
};
