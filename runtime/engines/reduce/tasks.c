// reduce.rows, reduce.general and reduce.finish, which give each output's chunk to a thread group.
// The first reads vectors along the innermost axis, and the others read single elements.
#include "engines/reduce/reduce.h"
#include "engines/reduce/task_job.h"
#include "shape/encode.h"

static int64_t groups_per_split(const struct kiln_planner *planner, const struct kiln_stage *stage)
{
    return kiln_ceil_div(kiln_space_count(&stage->kept) * stage->threads,
                         kiln_planner_group(planner, stage->kernel));
}

// The time that a thread group takes over one row, in work-item loads. A whole round of `unroll`
// loads is in flight together and counts once. Each load after the last whole round counts by
// itself.
static int64_t row_cost(const struct kiln_kernel *kernel, int64_t row, int64_t threads)
{
    const int64_t loads = kiln_ceil_div(row, threads * kernel->lanes);
    return threads * (loads / kernel->unroll + loads % kernel->unroll);
}

// Past a wide read, a larger thread group only adds barriers, unless its row is long or the device
// is idle.
static bool rows_want_more_threads(const struct kiln_planner *planner,
                                   const struct kiln_stage *stage)
{
    const struct kiln_kernel *kernel = stage->kernel;
    const int64_t row = stage->reduced.axis[0].extent;
    const int64_t rounds = row / (2 * stage->threads * kernel->unroll * kernel->lanes);
    const bool starved =
        groups_per_split(planner, stage) < 2 * planner->compute_units * kernel->waves;
    const bool wasteful =
        stage->threads >= KILN_FEW_THREADS &&
        2 * row_cost(kernel, row, 2 * stage->threads) > 3 * row_cost(kernel, row, stage->threads);
    return rounds >= 1 &&
           (starved || (!wasteful && (stage->threads < KILN_MANY_THREADS || rounds >= 2)));
}

static bool elements_want_more_threads(const struct kiln_planner *planner,
                                       const struct kiln_stage *stage, int64_t max_splits)
{
    const struct kiln_axis *row = &stage->reduced.axis[0];
    const bool contiguous = kiln_abs(row->stride[1]) < kiln_abs(stage->kept.axis[0].stride[1]);
    const bool starved = groups_per_split(planner, stage) * max_splits <
                         planner->compute_units * stage->kernel->waves / 2;
    return stage->threads * stage->kernel->unroll <= kiln_space_count(&stage->reduced) &&
           ((contiguous && 2 * stage->threads <= kiln_min(row->extent, KILN_MANY_THREADS)) ||
            starved || kiln_space_count(&stage->kept) < KILN_MANY_THREADS);
}

// A GPU's thread group takes several short rows at a time, if the device would otherwise be idle.
static bool wants_more_rows(const struct kiln_planner *planner, const struct kiln_stage *stage)
{
    const struct kiln_kernel *kernel = stage->kernel;
    const int64_t work = stage->threads * kernel->unroll * kernel->lanes;
    return kernel->lanes > 1 && stage->reduced.rank > 1 &&
           4 * work <= kiln_space_count(&stage->reduced) &&
           2 * groups_per_split(planner, stage) < planner->compute_units * kernel->waves;
}

static void divide(const struct kiln_planner *planner, struct kiln_stage *stage, int64_t max_splits)
{
    const struct kiln_kernel *kernel = stage->kernel;
    stage->threads = 1;
    while (stage->threads < kiln_planner_group(planner, kernel) &&
           (kernel->lanes > 1 ? rows_want_more_threads(planner, stage)
                              : elements_want_more_threads(planner, stage, max_splits))) {
        stage->threads *= 2;
    }
    // A released kernel leaves the further members idle, so they do not count here.
    const int64_t longest = KILN_LANE_ELEMENTS * stage->threads * kernel->lanes;
    while (stage->threads < kiln_planner_group(planner, kernel) &&
           wants_more_rows(planner, stage)) {
        stage->threads *= 2;
    }
    const int64_t step = stage->threads * kernel->lanes * kernel->unroll;
    const struct kiln_chunk_limits limits = {
        .step = step,
        .shortest = kernel->serial ? kiln_max(kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS), step)
                                   : 4 * step,
        .longest = longest};
    stage->chunk =
        kiln_stage_chunk(planner, stage, groups_per_split(planner, stage), max_splits, limits);
}

static kiln_status launch_tasks(struct kiln_planner *planner, const struct kiln_stage *stage,
                                const struct kiln_space *kept)
{
    const int64_t outputs = kiln_space_count(kept);
    const int64_t tasks = outputs * kiln_stage_splits(stage);
    const int64_t task_elements = kiln_cost_of(stage->kernel, KILN_COST_TASK_ELEMENTS);
    const int64_t batch = stage->kernel->serial
                              ? kiln_max(task_elements / (stage->chunk + 16), 1)
                              : kiln_planner_group(planner, stage->kernel) / stage->threads;
    kiln_task_job job = {.results = stage->results,
                         .by_outputs = kiln_divisor_of(outputs),
                         .by_row_length = kiln_divisor_of(stage->reduced.axis[0].extent),
                         .kept_levels = (uint32_t)kept->rank - 1,
                         .reduced_levels = (uint32_t)stage->reduced.rank - 1,
                         .outputs = (uint32_t)outputs,
                         .tasks = (uint32_t)tasks,
                         .length = (uint32_t)kiln_space_count(&stage->reduced),
                         .row_length = (uint32_t)stage->reduced.axis[0].extent,
                         .chunk = (uint32_t)stage->chunk,
                         .log2_threads = (uint32_t)__builtin_ctzll((uint64_t)stage->threads),
                         .batch = (uint32_t)batch,
                         .output_type = kiln_stage_output_type(planner, stage),
                         .stream = kiln_stage_streams(planner, stage, kept)};
    struct kiln_launch launch = kiln_stage_begin(planner, stage, kept, job.period);
    return KILN_LAUNCH(planner, launch, kiln_ceil_div(tasks, batch), job);
}

const struct kiln_stage_method kiln_by_tasks = {divide, launch_tasks};

static const struct kiln_kernel *choose_rows(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space)
{
    (void)strategy;
    return space->axis[0].role == KILN_REDUCED ? kiln_reduce_vector_kernel(planner, space) : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    return kiln_plan_stages(
        planner,
        &(struct kiln_reduction){.kernel = kernel, .method = &kiln_by_tasks, .space = space});
}

const struct kiln_strategy kiln_reduce_rows = {
    .name = "reduce.rows",
    .needs = "a reduced axis of a vector or more, contiguous or repeated in each input",
    .revision = 1,
    .job_bytes = sizeof(kiln_task_job),
    .choose = choose_rows,
    .plan = plan,
};

const struct kiln_strategy kiln_reduce_general = {
    .name = "reduce.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_task_job),
    .always = true,
    .plan = plan,
};

// It is never chosen. kiln_plan_stages adds it after a stage that leaves partial results.
const struct kiln_strategy kiln_reduce_finish = {
    .name = "reduce.finish",
    .revision = 1,
    .job_bytes = sizeof(kiln_task_job),
    .always = true,
    .finishes = true,
};
