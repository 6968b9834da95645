// reduce.columns: the innermost axis is kept, so each lane owns an output. reduce.broadcast is the
// same for a first input that repeats along that axis.
#include "engines/reduce/columns_job.h"
#include "engines/reduce/reduce.h"
#include "shape/encode.h"

static int64_t row_vectors(const struct kiln_pass *pass, const struct kiln_space *kept)
{
    return kiln_ceil_div(kept->axis[0].extent, pass->kernel->lanes);
}

static int64_t all_vectors(const struct kiln_pass *pass, const struct kiln_space *kept)
{
    return kiln_space_count(kept) / kept->axis[0].extent * row_vectors(pass, kept);
}

// A CPU's tile is an even share of a long row, or enough short rows to be worth a work-item.
static int64_t cpu_tile_vectors(const struct kiln_pass *pass)
{
    const int64_t row = row_vectors(pass, &pass->kept);
    const int64_t most = kiln_max(pass->kernel->tile, 1);
    const int64_t row_elements = kiln_space_count(&pass->reduced) * row * pass->kernel->lanes;
    const int64_t rows =
        kiln_max(kiln_cost_of(pass->kernel, KILN_COST_TASK_ELEMENTS) / 8 / row_elements, 1);
    return row >= most ? kiln_ceil_div(row, kiln_ceil_div(row, most))
                       : row * kiln_min(rows, most / row);
}

static int64_t tile_vectors(const struct kiln_planner *planner, const struct kiln_pass *pass)
{
    return pass->kernel->for_cpu ? cpu_tile_vectors(pass)
                                 : kiln_planner_group(planner, pass->kernel) / pass->threads;
}

static int64_t tiles_of(const struct kiln_planner *planner, const struct kiln_pass *pass,
                        const struct kiln_space *kept)
{
    return kiln_ceil_div(all_vectors(pass, kept), tile_vectors(planner, pass));
}

static bool wants_more_threads(const struct kiln_planner *planner, const struct kiln_pass *pass,
                               int64_t max_splits)
{
    const int64_t tiles = tiles_of(planner, pass, &pass->kept);
    const int64_t wanted = planner->compute_units * pass->kernel->waves;
    const int64_t width = tile_vectors(planner, pass);
    const bool idle = width >= 2 * all_vectors(pass, &pass->kept);
    const bool starved = width > kiln_cost_of(pass->kernel, KILN_COST_COALESCED_ITEMS)
                             ? tiles < 2 * wanted
                             : width > KILN_FEW_THREADS && tiles * max_splits < wanted;
    return 2 * pass->threads * pass->kernel->unroll <= kiln_space_count(&pass->reduced) &&
           (idle || starved);
}

static int64_t shortest_cpu_chunk(const struct kiln_kernel *kernel, int64_t tile_outputs)
{
    const int64_t least = kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS) / tile_outputs;
    const int64_t most = kiln_cost_of(kernel, KILN_COST_MOST_TASK_ELEMENTS) / tile_outputs;
    return kiln_max(least, kiln_min(KILN_ROWS_PER_PARTIAL, most));
}

static void divide(const struct kiln_planner *planner, struct kiln_pass *pass, int64_t max_splits)
{
    const struct kiln_kernel *kernel = pass->kernel;
    const int64_t each_round =
        kiln_planner_group(planner, kernel) / KILN_FEW_THREADS * kernel->unroll;
    // A second launch would take longer than one work-group does.
    if (kiln_space_count(&pass->reduced) <=
        each_round * kiln_cost_of(kernel, KILN_COST_LAUNCH_ROUNDS)) {
        max_splits = 1;
    }
    pass->threads = 1;
    while (pass->threads < kiln_planner_group(planner, kernel) &&
           wants_more_threads(planner, pass, max_splits)) {
        pass->threads *= 2;
    }
    const int64_t multiple = pass->threads * kernel->unroll;
    const int64_t tile_outputs = tile_vectors(planner, pass) * kernel->lanes;
    const struct kiln_chunk_limits limits = {
        .multiple = multiple,
        .shortest = kernel->for_cpu ? kiln_max(shortest_cpu_chunk(kernel, tile_outputs), multiple)
                                    : 4 * multiple,
        // A thread group adds its members' sums in the lanes' own type.
        .longest = KILN_LANE_ELEMENTS};
    pass->chunk =
        kiln_pass_chunk(planner, pass, tiles_of(planner, pass, &pass->kept), max_splits, limits);
}

static kiln_status launch_tiles(struct kiln_planner *planner, const struct kiln_pass *pass,
                                const struct kiln_space *kept)
{
    const int64_t tiles = tiles_of(planner, pass, kept);
    const int64_t tasks = tiles * kiln_pass_splits(pass);
    const int64_t lowest = kiln_space_lowest(kept, 1) + kiln_space_lowest(&pass->reduced, 1);
    kiln_columns_job job = {
        .results = pass->results,
        .lowest = lowest,
        .highest = lowest + kiln_space_span(kept, 1) + kiln_space_span(&pass->reduced, 1),
        .by_tiles = kiln_divisor_of(tiles),
        .by_row_vectors = kiln_divisor_of(row_vectors(pass, kept)),
        .kept_levels = (uint32_t)kept->rank - 1,
        .reduced_levels = (uint32_t)pass->reduced.rank - 1,
        .tiles = (uint32_t)tiles,
        .tasks = (uint32_t)tasks,
        .length = (uint32_t)kiln_space_count(&pass->reduced),
        .row_length = (uint32_t)kept->axis[0].extent,
        .chunk = (uint32_t)pass->chunk,
        .log2_threads = (uint32_t)__builtin_ctzll((uint64_t)pass->threads),
        .tile_vectors = (uint32_t)tile_vectors(planner, pass),
        .row_vectors = (uint32_t)row_vectors(pass, kept),
        .vectors = (uint32_t)all_vectors(pass, kept),
        .fold = (uint32_t)pass->fold,
        .output_type = kiln_pass_output_type(planner, pass),
        .stream = kiln_pass_streams(planner, pass, kept) &&
                  kept->axis[0].extent % pass->kernel->lanes == 0,
    };
    struct kiln_launch launch = kiln_pass_begin(planner, pass, kept, job.period);
    return KILN_LAUNCH(planner, launch, tasks, job);
}

const struct kiln_pass_method kiln_by_columns = {divide, launch_tiles};

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_axis *inner = &space->axis[0];
    const bool is_own = (inner->stride[1] == 0) == (strategy == &kiln_reduce_broadcast);
    return inner->role == KILN_KEPT && is_own ? kiln_reduce_vector_kernel(planner, space) : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    return kiln_plan_passes(planner, &(struct kiln_reduction){
                                         kernel, &kiln_by_columns, space, .block_rank = space->rank,
                                         .reorders = space->axis[0].stride[0] != 1});
}

const struct kiln_strategy kiln_reduce_columns = {
    .name = "reduce.columns",
    .needs = "a kept axis of a vector or more, contiguous in the first input and, unless the "
             "reduction is large, in the output",
    .revision = 1,
    .job_bytes = sizeof(kiln_columns_job),
    .choose = choose,
    .plan = plan,
};

const struct kiln_strategy kiln_reduce_broadcast = {
    .name = "reduce.broadcast",
    .needs =
        "a kept axis of a vector or more, repeated in the first input and contiguous in another",
    .revision = 1,
    .job_bytes = sizeof(kiln_columns_job),
    .choose = choose,
    .plan = plan,
};
