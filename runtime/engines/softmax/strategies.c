// softmax.rows takes vectors along a row, and softmax.general one element at a time.
#include "engines/softmax/softmax.h"
#include "engines/softmax/softmax_job.h"
#include "shape/encode.h"

void kiln_softmax_encode(const struct kiln_space *space, kiln_divisor *period,
                         kiln_operand *operands)
{
    struct kiln_space rows = *space;
    rows.rank--;
    kiln_space_encode(&rows, false, period, operands);
    operands[0].delta[KILN_ROW_SLOT] = kiln_softmax_row(space)->stride[0];
    operands[1].delta[KILN_ROW_SLOT] = kiln_softmax_row(space)->stride[1];
}

static int64_t cpu_batch(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                         int64_t tasks, int64_t length)
{
    const int64_t share = tasks / (planner->compute_units * kernel->waves);
    const int64_t most = kiln_cost_of(kernel, KILN_COST_MOST_TASK_ELEMENTS) / length;
    return kiln_max(kiln_min(share, most),
                    kiln_ceil_div(kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS), length));
}

// Whether the output has no gaps, in whatever order its axes lie.
static bool is_packed(const struct kiln_geometry *output)
{
    int64_t span = 1;
    for (int32_t axis = 0; axis < output->desc.rank; axis++) {
        span += output->layout.strides[axis] * (output->desc.shape[axis] - 1);
    }
    return span == output->count;
}

static kiln_status add_launch(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *space, int64_t threads)
{
    const int64_t tasks = kiln_space_inner_count(space, space->rank - 1);
    const int64_t length = kiln_softmax_row(space)->extent;
    const int64_t batch = kernel->for_cpu ? cpu_batch(planner, kernel, tasks, length) : 1;
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, 2);
    kiln_softmax_job job = {.levels = (uint32_t)space->rank - 2,
                            .tasks = (uint32_t)tasks,
                            .length = (uint32_t)length,
                            .log2_threads = (uint32_t)__builtin_ctzll((uint64_t)threads),
                            .batch = (uint32_t)batch,
                            .stream = kiln_planner_streams(planner, kernel) &&
                                      is_packed(&planner->call->operands[0]) &&
                                      length % kernel->lanes == 0};
    kiln_softmax_encode(space, job.period, launch.operands);
    return KILN_LAUNCH(planner, launch, kiln_ceil_div(tasks * threads, launch.group * batch), job);
}

static const struct kiln_kernel *if_contiguous(const struct kiln_kernel *kernel,
                                               const struct kiln_axis *axis)
{
    const bool fits = axis->stride[0] == 1 && axis->stride[1] == 1;
    return kernel && fits && axis->extent >= kernel->lanes ? kernel : NULL;
}

static kiln_status plan_general(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *space)
{
    return add_launch(planner, kernel, space, 1);
}

static const struct kiln_strategy general = {
    .name = "softmax.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_softmax_job),
    .always = true,
    .plan = plan_general,
};

static bool is_starved(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                       const struct kiln_space *space)
{
    const int64_t rows = kiln_space_inner_count(space, space->rank - 1);
    return kernel->for_cpu ? rows < planner->compute_units
                           : 4 * rows < planner->compute_units * kernel->waves;
}

static const struct kiln_kernel *choose_rows(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *space)
{
    const struct kiln_axis *row = kiln_softmax_row(space);
    const struct kiln_kernel *kernel =
        if_contiguous(kiln_planner_kernel(planner, strategy, 0), row);
    if (!kernel || !kiln_planner_kernel(planner, &kiln_softmax_strided, 0)) {
        return kernel;
    }
    // softmax.strided fills the device better, since it cuts a few long rows into chunks.
    const int64_t lanes = kernel->lanes;
    const int64_t held = kiln_planner_group(planner, kernel) * kernel->unroll * lanes;
    const int64_t longest = kernel->for_cpu ? kiln_cost_of(kernel, KILN_COST_MOST_TASK_ELEMENTS)
                                            : kiln_cost_of(kernel, KILN_COST_LAUNCH_ROUNDS) * held;
    const bool is_long = row->extent > longest;
    const int64_t shortest = kiln_cost_of(kernel, KILN_COST_LEAST_ROW_VECTORS) * lanes;
    const bool is_ragged = !kernel->for_cpu && row->extent < shortest && row->extent % lanes != 0;
    return is_ragged || (is_long && is_starved(planner, kernel, space)) ? NULL : kernel;
}

// The thread group grows until its members can keep the whole row in registers.
static kiln_status plan_rows(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *space)
{
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t useful = kiln_cost_of(kernel, KILN_COST_MOST_ROW_THREADS);
    const int64_t most = is_starved(planner, kernel, space) ? group : kiln_min(group, useful);
    int64_t threads = 1;
    while (threads < most &&
           threads * kernel->unroll < kiln_softmax_row(space)->extent / kernel->lanes) {
        threads *= 2;
    }
    return add_launch(planner, kernel, space, threads);
}

static const struct kiln_strategy rows = {
    .name = "softmax.rows",
    .needs = "contiguous rows of a vector or more",
    .revision = 1,
    .job_bytes = sizeof(kiln_softmax_job),
    .choose = choose_rows,
    .plan = plan_rows,
};

const struct kiln_strategy *const kiln_softmax_strategies[] = {
    &kiln_softmax_short, &rows, &kiln_softmax_strided, &general, NULL};
