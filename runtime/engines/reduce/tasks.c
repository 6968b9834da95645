// reduce.rows, reduce.general and reduce.finish, which give each output's chunk to a thread group.
// The first reads vectors along the innermost axis, and the others read single elements.
#include "engines/reduce/reduce.h"
#include "engines/reduce/task_job.h"
#include "shape/encode.h"

static int64_t groups_per_split(const struct kiln_planner *planner, const struct kiln_pass *pass)
{
    return kiln_ceil_div(kiln_space_count(&pass->kept) * pass->threads,
                         kiln_planner_group(planner, pass->kernel));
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
static bool rows_want_more_threads(const struct kiln_planner *planner, const struct kiln_pass *pass)
{
    const struct kiln_kernel *kernel = pass->kernel;
    const int64_t row = pass->reduced.axis[0].extent;
    const int64_t coalesced = kiln_cost_of(kernel, KILN_COST_COALESCED_ITEMS);
    const int64_t rounds = row / (2 * pass->threads * kernel->unroll * kernel->lanes);
    const bool starved =
        groups_per_split(planner, pass) < 2 * planner->compute_units * kernel->waves;
    const bool wasteful =
        pass->threads >= KILN_FEW_THREADS &&
        2 * row_cost(kernel, row, 2 * pass->threads) > 3 * row_cost(kernel, row, pass->threads);
    return rounds >= 1 && (starved || (!wasteful && (pass->threads < coalesced || rounds >= 2)));
}

static bool elements_want_more_threads(const struct kiln_planner *planner,
                                       const struct kiln_pass *pass, int64_t max_splits)
{
    const struct kiln_axis *row = &pass->reduced.axis[0];
    const int64_t coalesced = kiln_cost_of(pass->kernel, KILN_COST_COALESCED_ITEMS);
    const bool contiguous = kiln_abs(row->stride[1]) < kiln_abs(pass->kept.axis[0].stride[1]);
    const bool starved = groups_per_split(planner, pass) * max_splits <
                         planner->compute_units * pass->kernel->waves / 2;
    return pass->threads * pass->kernel->unroll <= kiln_space_count(&pass->reduced) &&
           ((contiguous && 2 * pass->threads <= kiln_min(row->extent, coalesced)) || starved ||
            kiln_space_count(&pass->kept) < coalesced);
}

// A GPU's thread group takes several short rows at a time, if the device would otherwise be idle.
static bool wants_more_rows(const struct kiln_planner *planner, const struct kiln_pass *pass)
{
    const struct kiln_kernel *kernel = pass->kernel;
    const int64_t work = pass->threads * kernel->unroll * kernel->lanes;
    return kernel->lanes > 1 && pass->reduced.rank > 1 &&
           4 * work <= kiln_space_count(&pass->reduced) &&
           2 * groups_per_split(planner, pass) < planner->compute_units * kernel->waves;
}

static void divide(const struct kiln_planner *planner, struct kiln_pass *pass, int64_t max_splits)
{
    const struct kiln_kernel *kernel = pass->kernel;
    pass->threads = 1;
    while (pass->threads < kiln_planner_group(planner, kernel) &&
           (kernel->lanes > 1 ? rows_want_more_threads(planner, pass)
                              : elements_want_more_threads(planner, pass, max_splits))) {
        pass->threads *= 2;
    }
    // A released kernel leaves the further members idle, so they do not count here.
    const int64_t longest = KILN_LANE_ELEMENTS * pass->threads * kernel->lanes;
    while (pass->threads < kiln_planner_group(planner, kernel) && wants_more_rows(planner, pass)) {
        pass->threads *= 2;
    }
    const int64_t multiple = pass->threads * kernel->lanes * kernel->unroll;
    const struct kiln_chunk_limits limits = {
        .multiple = multiple,
        .shortest = kernel->for_cpu
                        ? kiln_max(kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS), multiple)
                        : 4 * multiple,
        .longest = longest};
    pass->chunk =
        kiln_pass_chunk(planner, pass, groups_per_split(planner, pass), max_splits, limits);
}

static kiln_status launch_tasks(struct kiln_planner *planner, const struct kiln_pass *pass,
                                const struct kiln_space *kept)
{
    const int64_t outputs = kiln_space_count(kept);
    const int64_t tasks = outputs * kiln_pass_splits(pass);
    const int64_t task_elements = kiln_cost_of(pass->kernel, KILN_COST_TASK_ELEMENTS);
    const int64_t batch = pass->kernel->for_cpu
                              ? kiln_max(task_elements / (pass->chunk + 16), 1)
                              : kiln_planner_group(planner, pass->kernel) / pass->threads;
    kiln_task_job job = {.results = pass->results,
                         .by_outputs = kiln_divisor_of(outputs),
                         .by_row_length = kiln_divisor_of(pass->reduced.axis[0].extent),
                         .kept_levels = (uint32_t)kept->rank - 1,
                         .reduced_levels = (uint32_t)pass->reduced.rank - 1,
                         .outputs = (uint32_t)outputs,
                         .tasks = (uint32_t)tasks,
                         .length = (uint32_t)kiln_space_count(&pass->reduced),
                         .row_length = (uint32_t)pass->reduced.axis[0].extent,
                         .chunk = (uint32_t)pass->chunk,
                         .log2_threads = (uint32_t)__builtin_ctzll((uint64_t)pass->threads),
                         .batch = (uint32_t)batch,
                         .output_type = kiln_pass_output_type(planner, pass),
                         .stream = kiln_pass_streams(planner, pass, kept)};
    struct kiln_launch launch = kiln_pass_begin(planner, pass, kept, job.period);
    return KILN_LAUNCH(planner, launch, kiln_ceil_div(tasks, batch), job);
}

const struct kiln_pass_method kiln_by_tasks = {divide, launch_tasks};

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
    return kiln_plan_passes(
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

// It is never chosen. kiln_plan_passes adds it after a pass that leaves partial results.
const struct kiln_strategy kiln_reduce_finish = {
    .name = "reduce.finish",
    .revision = 1,
    .job_bytes = sizeof(kiln_task_job),
    .always = true,
    .finishes = true,
};
