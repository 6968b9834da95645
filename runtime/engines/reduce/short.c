// reduce.short: few elements for each output, in one pass. A CPU gathers them by lanes, and a GPU
// buffers them in local memory.
#include "engines/reduce/reduce.h"
#include "engines/reduce/short_job.h"

// With fewer outputs than this in a tile, too few of a GPU's work-items would have anything to do.
enum { FEWEST_OUTPUTS = 16 };

struct tile {
    int64_t elements;
    int64_t outputs;
};

// The strategy's kernel, if the space is within what both algorithms can index.
static const struct kiln_kernel *if_short(const struct kiln_planner *planner,
                                          const struct kiln_strategy *strategy,
                                          const struct kiln_space *space)
{
    const struct kiln_space kept = kiln_space_part(space, KILN_KEPT);
    const struct kiln_space reduced = kiln_space_part(space, KILN_REDUCED);
    const int64_t length = kiln_space_count(&reduced);
    const bool fits = space->operands == 2 && length > 0 && length <= KILN_LANE_ELEMENTS &&
                      kiln_space_count(space) <= planner->max_elements &&
                      kiln_space_span(space, 1) <= INT32_MAX / 2 && kiln_space_is_dense(&kept, 0) &&
                      kiln_max(kept.rank, reduced.rank) <= KILN_FAST_RANK;
    return fits ? kiln_planner_kernel(planner, strategy, 0) : NULL;
}

static kiln_status launch_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *space, struct tile tile)
{
    const struct kiln_pass pass = {.kernel = kernel,
                                   .kept = kiln_space_part(space, KILN_KEPT),
                                   .reduced = kiln_space_part(space, KILN_REDUCED)};
    const int64_t outputs = kiln_space_count(&pass.kept);
    kiln_short_job job = {.results = kiln_final_results(planner->call),
                          .kept_levels = (uint32_t)pass.kept.rank - 1,
                          .reduced_levels = (uint32_t)pass.reduced.rank - 1,
                          .outputs = (uint32_t)outputs,
                          .tiles = (uint32_t)kiln_ceil_div(outputs, tile.outputs),
                          .length = (uint32_t)kiln_space_count(&pass.reduced),
                          .row_length = (uint32_t)pass.reduced.axis[0].extent,
                          .tile_outputs = (uint32_t)tile.outputs,
                          .tile_elements = (uint32_t)tile.elements,
                          .elements = (uint32_t)kiln_space_count(space),
                          .output_type = kiln_pass_output_type(planner, &pass),
                          .stream = kiln_pass_streams(planner, &pass, &pass.kept)};
    struct kiln_launch launch = kiln_pass_begin(planner, &pass, &pass.kept, job.period);
    return KILN_LAUNCH(planner, launch, job.tiles, job);
}

static const struct kiln_kernel *choose_cpu(const struct kiln_planner *planner,
                                            const struct kiln_strategy *strategy,
                                            const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = if_short(planner, strategy, space);
    if (!kernel ||
        kiln_space_count(space) < kernel->lanes * kiln_final_results(planner->call).total) {
        return NULL;
    }
    const struct kiln_kernel *vectors = kiln_reduce_vector_kernel(planner, space);
    const struct kiln_axis *inner = &space->axis[0];
    const int64_t long_row = kiln_space_part(space, KILN_REDUCED).rank == 1 ? 32 : 2;
    const bool vectors_win =
        vectors && (inner->role == KILN_KEPT || inner->extent > long_row * vectors->lanes);
    return vectors_win ? NULL : kernel;
}

static kiln_status plan_cpu(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                            const struct kiln_space *space)
{
    const int64_t block = kernel->lanes * kiln_final_results(planner->call).total;
    const int64_t blocks = kiln_max(8 * (int64_t)kernel->tile / block, 1);
    return launch_tiles(planner, kernel, space,
                        (struct tile){blocks * block, blocks * kernel->lanes});
}

const struct kiln_strategy kiln_reduce_short_cpu = {
    .name = "reduce.short",
    .needs = "one input, and many outputs of few elements each",
    .algorithm = KILN_FOR_CPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_short_job),
    .choose = choose_cpu,
    .plan = plan_cpu,
};

// Whole blocks, a block being the inner axes that hold every reduced one. Their number is a
// multiple of the lanes where possible, so that every tile starts as aligned as the first.
static struct tile gpu_tile(const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    struct tile block = {1, 1};
    int64_t kept = 1;
    for (int at = 0; at < space->rank; at++) {
        if (space->axis[at].role == KILN_REDUCED) {
            block = (struct tile){kiln_space_inner_count(space, at + 1), kept};
        } else {
            kept *= space->axis[at].extent;
        }
    }
    int64_t blocks = kernel->tile / block.elements;
    blocks -= blocks >= kernel->lanes ? blocks % kernel->lanes : 0;
    return (struct tile){blocks * block.elements, blocks * block.outputs};
}

static const struct kiln_kernel *choose_gpu(const struct kiln_planner *planner,
                                            const struct kiln_strategy *strategy,
                                            const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = if_short(planner, strategy, space);
    if (!kernel || !kiln_space_is_dense(space, 1) ||
        gpu_tile(kernel, space).outputs < FEWEST_OUTPUTS) {
        return NULL;
    }
    const struct kiln_kernel *vectors = kiln_reduce_vector_kernel(planner, space);
    const struct kiln_axis *inner = &space->axis[0];
    const int64_t lanes = vectors ? vectors->lanes : 1;
    // Buffered rows of a round length would all start in the same bank of local memory.
    const bool is_round = inner->extent % (inner->role == KILN_KEPT ? lanes : 2 * lanes) == 0;
    return vectors && (is_round || inner->extent >= lanes * 4 * KILN_GOOD_ROW) ? NULL : kernel;
}

static kiln_status plan_gpu(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                            const struct kiln_space *space)
{
    return launch_tiles(planner, kernel, space, gpu_tile(kernel, space));
}

const struct kiln_strategy kiln_reduce_short_gpu = {
    .name = "reduce.short",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_short_job),
    .choose = choose_gpu,
    .plan = plan_gpu,
};
