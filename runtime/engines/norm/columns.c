// norm.columns takes norms whose contiguous axis is not the normalised one. group_norm has
// it too, and a general strategy of its own.
#include "engines/norm/columns_job.h"
#include "engines/norm/norm.h"

enum { USUAL_COLUMNS = 32, MOST_PARTS = 64 };

// A norm along the last axis is one down the columns, if the input's contiguous axis is taken for
// those. Its set_columns is 0 if there is no such axis.
static struct kiln_column_sets sets_of_rows(const struct kiln_call *call)
{
    struct kiln_column_sets sets = {kiln_result_empty(call), 0};
    struct kiln_space *batch = &sets.result.batch;
    for (int32_t back = 2; back <= call->rank; back++) {
        const struct kiln_axis axis = kiln_result_axis(call, back);
        if (sets.set_columns == 0 && axis.stride[1] == 1 && axis.extent > 1) {
            sets.result.axis[KILN_COLUMNS] = axis;
            sets.set_columns = 1;
        } else {
            batch->axis[batch->rank++] = axis;
        }
    }
    sets.result.axis[KILN_XS] = kiln_result_axis(call, 1);
    kiln_space_simplify(batch);
    return sets;
}

static struct kiln_column_sets sets_of(const struct kiln_planner *planner,
                                       const struct kiln_space *batch)
{
    return planner->call->rules->number == KILN_GROUP_NORM_NUMBER
               ? *(const struct kiln_column_sets *)batch
               : sets_of_rows(planner->call);
}

// A tile holds whole sets' columns, or a whole fraction of one set's. Whole vectors come first.
static int64_t tile_columns(const struct kiln_column_sets *sets, int64_t lanes, int64_t most)
{
    const int64_t set = sets->set_columns;
    if (set > most) {
        int64_t fraction = 1;
        for (int64_t other = 2; other <= most; other++) {
            const bool keeps_vectors = other % lanes == 0 || fraction % lanes != 0;
            fraction = set % other == 0 && keeps_vectors ? other : fraction;
        }
        return fraction;
    }
    const int64_t in_vectors = kiln_max(set / kiln_gcd(set, lanes) * lanes, 1);
    const int64_t unit = in_vectors <= most ? in_vectors : set;
    const int64_t usual = kiln_ceil_div(kiln_max(USUAL_COLUMNS, 4 * lanes), unit) * unit;
    return kiln_min(kiln_min(usual, most / unit * unit), sets->result.axis[KILN_COLUMNS].extent);
}

// Rows are cut into tiles if the device would be idle, and the work is worth a second launch.
static struct kiln_tiling tiling_of(const struct kiln_planner *planner,
                                    const struct kiln_kernel *kernel,
                                    const struct kiln_column_sets *sets)
{
    const struct kiln_result_space *result = &sets->result;
    const int64_t most =
        kernel->for_cpu ? KILN_MOST_NORM_COLUMNS
                        : kiln_min(kiln_planner_group(planner, kernel), KILN_MOST_NORM_COLUMNS);
    const int64_t rows = kiln_result_rows(result);
    const int64_t columns = tile_columns(sets, kernel->lanes, most);
    const int64_t tiles = kiln_space_count(&result->batch) *
                          kiln_ceil_div(result->axis[KILN_COLUMNS].extent, columns);
    const int64_t task = kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS);
    int64_t parts = 1;
    if (tiles < planner->compute_units && rows * columns > task) {
        parts = kiln_min(kiln_ceil_div(planner->compute_units * 4, tiles),
                         kiln_ceil_div(rows * columns * 8, task));
    }
    return (struct kiln_tiling){kiln_ceil_div(rows, kiln_min(parts, MOST_PARTS)), columns, 1, 1, 1};
}

static const struct kiln_kernel *choose_columns(const struct kiln_planner *planner,
                                                const struct kiln_strategy *strategy,
                                                const struct kiln_space *batch)
{
    const struct kiln_column_sets sets = sets_of(planner, batch);
    const struct kiln_space *own = &sets.result.batch;
    const bool fits = sets.set_columns > 0 && own->operands < KILN_MAX_OPERANDS &&
                      own->rank <= KILN_BATCH_LEVELS &&
                      kiln_space_count(own) * sets.result.axis[KILN_COLUMNS].extent <=
                          KILN_MAX_EXTENT / MOST_PARTS &&
                      kiln_result_fits_32_bits(&sets.result, 0, NULL);
    return fits ? kiln_planner_kernel(planner, strategy, 0) : NULL;
}

// The kernel has one operand more, for the moments.
static kiln_status plan_columns(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *batch)
{
    const struct kiln_column_sets sets = sets_of(planner, batch);
    const struct kiln_result_space *result = &sets.result;
    const struct kiln_tiling tiling = tiling_of(planner, kernel, &sets);
    const int64_t row_tiles = kiln_ceil_div(kiln_result_rows(result), tiling.rows);
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    uint32_t *moments = &launch.buffers[launch.operand_count++];
    kiln_norm_columns_job job = {.set_columns = (int32_t)sets.set_columns};
    *moments = launch.buffers[0];
    if (row_tiles > 1 || sets.set_columns > tiling.columns) {
        const int64_t tiles = kiln_space_count(&result->batch) * row_tiles *
                              kiln_ceil_div(result->axis[KILN_COLUMNS].extent, tiling.columns);
        const uint64_t bytes = (uint64_t)(tiles * 2 * tiling.columns) * sizeof(float);
        KILN_TRY(kiln_recipe_add_temporary(planner->recipe, bytes, sizeof(float), moments));
        job.phase = KILN_ONLY_MOMENTS;
        KILN_TRY(kiln_result_launch(planner, &launch, result, tiling, &job.result, sizeof job));
        job.phase = KILN_FROM_MOMENTS;
        launch.finishes = true;
    }
    return kiln_result_launch(planner, &launch, result, tiling, &job.result, sizeof job);
}

// A work-item takes each set.
static kiln_status plan_sets(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *batch)
{
    const struct kiln_column_sets sets = sets_of(planner, batch);
    const struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    const struct kiln_tiling tiling = {kiln_result_rows(&sets.result), sets.set_columns, 1, 1,
                                       launch.group};
    kiln_norm_columns_job job = {.set_columns = (int32_t)sets.set_columns};
    return kiln_result_launch(planner, &launch, &sets.result, tiling, &job.result, sizeof job);
}

const struct kiln_strategy kiln_norm_columns = {
    .name = "norm.columns",
    .needs = "another axis that is contiguous, and under 2^31 elements in each image",
    .revision = 1,
    .job_bytes = sizeof(kiln_norm_columns_job),
    .choose = choose_columns,
    .plan = plan_columns,
};
const struct kiln_strategy kiln_group_norm_general = {
    .name = "group_norm.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_norm_columns_job),
    .always = true,
    .plan = plan_sets,
};
