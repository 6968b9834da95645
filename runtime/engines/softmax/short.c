// softmax.short: a GPU moves short dense rows in whole vectors, through local memory.
#include "engines/softmax/short_job.h"
#include "engines/softmax/softmax.h"
#include "shape/encode.h"

static bool lie_alike_and_dense(const struct kiln_space *space)
{
    struct kiln_space sorted = *space;
    kiln_space_sort(&sorted, 0);
    kiln_space_simplify(&sorted);
    return kiln_space_is_dense(&sorted, 0) && kiln_space_is_dense(&sorted, 1);
}

static int64_t stride_of(const struct kiln_space *space)
{
    return kiln_softmax_row(space)->extent > 1 ? kiln_softmax_row(space)->stride[0] : 1;
}

static int64_t capacity(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    return kiln_planner_group(planner, kernel) * kernel->unroll;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel || !lie_alike_and_dense(space)) {
        return NULL;
    }
    const int64_t length = kiln_softmax_row(space)->extent;
    const int64_t stride = stride_of(space);
    // softmax.rows is better with long rows, and with whole vectors, which would share banks here.
    // Local memory costs the same for each element, so it pays for fewer of those under four bytes.
    const int64_t longest = kiln_cost_of(kernel, kernel->lanes > 4 ? KILN_COST_LONGEST_NARROW_ROW
                                                                   : KILN_COST_LONGEST_ROW);
    const bool suits_rows = stride == 1 && (length % kernel->lanes == 0 || length > longest);
    return !suits_rows && stride * length <= capacity(planner, kernel) ? kernel : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const int64_t count = kiln_space_count(space);
    const int64_t length = kiln_softmax_row(space)->extent;
    const int64_t stride = stride_of(space);
    const int64_t group = kiln_planner_group(planner, kernel);
    kiln_thread_group thread_group = kiln_thread_group_along(group, kernel->unroll, length);
    thread_group = stride > 1 ? kiln_thread_group_of(thread_group.size, thread_group.width, true)
                              : thread_group;

    // Whole rounds of the thread groups, and no more of them than leaves the device busy.
    const int64_t round = thread_group.width * length;
    const int64_t rounds =
        kiln_min(capacity(planner, kernel), count / planner->compute_units) / round;
    const int64_t rows = kiln_max(kiln_max(rounds, 1) * thread_group.width / stride, 1) * stride;
    const kiln_softmax_short_job job = {.thread_group = thread_group,
                                        .by_stride = kiln_divisor_of(stride),
                                        .stride = (uint32_t)stride,
                                        .length = (uint32_t)length,
                                        .tile_rows = (uint32_t)rows,
                                        .count = (uint32_t)count};
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, 2);
    launch.operands[0].base = space->base[0];
    launch.operands[1].base = space->base[1];
    return KILN_LAUNCH(planner, launch, kiln_ceil_div(count, rows * length), job);
}

const struct kiln_strategy kiln_softmax_short = {
    .name = "softmax.short",
    .needs = "dense operands, with short rows",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_softmax_short_job),
    .choose = choose,
    .plan = plan,
};
