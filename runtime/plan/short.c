// Plans reductions with few elements for each output, which a serial kernel gathers by lanes and
// any other stages in local memory.
#include "plan/stage.h"

// With fewer outputs than this in a tile, too few work-items would have anything to do.
enum { FEWEST_OUTPUTS = 16 };

// The elements of the inner axes that hold every reduced one, and the outputs that they give.
static int64_t block_of(const struct kiln_space *space, int64_t *outputs)
{
    int64_t block = 1;
    int64_t elements = 1;
    int64_t kept = 1;
    *outputs = 1;
    for (int at = 0; at < space->rank; at++) {
        elements *= space->axis[at].extent;
        if (space->axis[at].role == KILN_REDUCED) {
            block = elements;
            *outputs = kept;
        } else {
            kept *= space->axis[at].extent;
        }
    }
    return block;
}

// A multiple of the lanes where possible, so that every tile starts as aligned as the first.
static int64_t blocks_per_tile(const struct kiln_kernel *kernel, int64_t block)
{
    const int64_t blocks = kernel->tile / block;
    return blocks >= kernel->lanes ? blocks / kernel->lanes * kernel->lanes : blocks;
}

bool kiln_short_fits(const struct kiln_planner *planner, const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, "short", 0);
    const struct kiln_space kept = kiln_space_part(space, KILN_KEPT);
    const struct kiln_space reduced = kiln_space_part(space, KILN_REDUCED);
    const int64_t length = kiln_space_count(&reduced);
    if (!kernel || space->operands != 2 || length == 0 || length > KILN_LANE_ELEMENTS ||
        kiln_space_count(space) > planner->max_elements ||
        kiln_space_span(space, 1) > INT32_MAX / 2 || !kiln_space_is_dense(&kept, 0) ||
        kiln_max(kept.rank, reduced.rank) > KILN_FAST_RANK) {
        return false;
    }
    if (kernel->serial) {
        return kiln_space_count(&kept) >= kernel->lanes;
    }
    int64_t outputs = 0;
    const int64_t block = block_of(space, &outputs);
    return kiln_space_is_dense(space, 1) &&
           blocks_per_tile(kernel, block) * outputs >= FEWEST_OUTPUTS;
}

kiln_status kiln_short_plan(struct kiln_planner *planner, const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, "short", 0);
    const struct kiln_space kept = kiln_space_part(space, KILN_KEPT);
    const struct kiln_space reduced = kiln_space_part(space, KILN_REDUCED);
    int64_t outputs = kernel->lanes;
    const int64_t block =
        kernel->serial ? outputs * kiln_space_count(&reduced) : block_of(space, &outputs);
    const int64_t blocks = kernel->serial ? kiln_max(8 * (int64_t)kernel->tile / block, 1)
                                          : blocks_per_tile(kernel, block);
    const int64_t groups = kiln_ceil_div(kiln_space_count(&kept), blocks * outputs);

    struct kiln_launch *launch = NULL;
    KILN_TRY(kiln_planner_add(planner, kernel, groups, 2, &launch));
    kiln_stage_encode(planner, &kept, &reduced, launch);
    kiln_reduce_job *job = &launch->job.reduce;
    job->tasks = (uint32_t)groups;
    job->batch = (uint32_t)(blocks * outputs);
    job->slots = (uint32_t)(blocks * block);
    job->vectors = (uint32_t)kiln_space_count(space);
    return KILN_OK;
}
