// attention.split, attention.registers and, for a CPU, attention.rows: a few queries, whose keys
// are shared out. A kernel cuts the keys that the device's lengths leave, so one plan suits every
// length. attention.join then merges the partial results.
#include "engines/attention/attention.h"

enum { MOST_QUERIES = 8, MOST_SPLITS = 32, STATISTICS = 2 };

static bool has_rows_of_vectors(const struct kiln_attention *it, int64_t lanes)
{
    const struct kiln_axis *columns = &it->result.axis[KILN_COLUMNS];
    return columns->stride[KILN_KEY_INPUT] == 1 && columns->stride[KILN_VALUE_INPUT] == 1 &&
           it->head_dim % lanes == 0 && columns->extent % lanes == 0;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *batch)
{
    const struct kiln_attention *it = kiln_attention_of(batch);
    const struct kiln_axis *axis = it->result.axis;
    const struct kiln_kernel *kernel = axis[KILN_XS].extent <= MOST_QUERIES
                                           ? kiln_attention_kernel(planner, strategy, batch)
                                           : NULL;
    return kernel && has_rows_of_vectors(it, kernel->lanes) ? kernel : NULL;
}

// Each tile of columns computes the scores again, so it takes many queries only if attention.tiles
// cannot.
static const struct kiln_kernel *choose_registers(const struct kiln_planner *planner,
                                                  const struct kiln_strategy *strategy,
                                                  const struct kiln_space *batch)
{
    const struct kiln_attention *it = kiln_attention_of(batch);
    const struct kiln_axis *axis = it->result.axis;
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel) {
        return NULL;
    }
    const bool is_best = axis[KILN_XS].extent <= MOST_QUERIES ||
                         !kiln_attention_kernel(planner, &kiln_attention_tiles, batch);
    return is_best && kiln_attention_suits_fast_kernels(it) &&
                   has_rows_of_vectors(it, kernel->lanes) &&
                   axis[KILN_COLUMNS].stride[KILN_QUERY_INPUT] == 1
               ? kernel
               : NULL;
}

static int64_t splits_for(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                          const struct kiln_attention *it, struct kiln_tiling tiling)
{
    const struct kiln_space *batch = &it->result.batch;
    const int64_t tiles = kiln_space_count(batch) *
                          kiln_ceil_div(kiln_result_rows(&it->result), tiling.rows) *
                          kiln_ceil_div(it->result.axis[KILN_COLUMNS].extent, tiling.columns);
    const int64_t groups = kiln_ceil_div(tiles, tiling.per_group);
    const int64_t wanted = planner->compute_units * kernel->waves / groups;
    const int64_t most = it->keys / kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT);
    return batch->rank > KILN_BATCH_LEVELS
               ? 1
               : kiln_max(kiln_min(kiln_min(wanted, most), MOST_SPLITS), 1);
}

static kiln_status add_join(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                            const struct kiln_attention *it, uint32_t partials, int64_t splits)
{
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, it->result.batch.operands);
    kiln_attention_job job = kiln_attention_job_of(planner->call, it);
    const int64_t columns = it->result.axis[KILN_COLUMNS].extent;
    const int64_t rows =
        kernel->for_cpu ? kiln_result_rows(&it->result) : kiln_max(launch.group / columns, 1);
    launch.buffers[KILN_QUERY_INPUT] = partials;
    launch.finishes = true;
    return kiln_result_launch(planner, &launch, &it->result,
                              (struct kiln_tiling){rows, columns, splits, 1, 1}, &job.result,
                              sizeof job);
}

static kiln_status add_launches(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_attention *it, struct kiln_tiling tiling)
{
    const struct kiln_space *batch = &it->result.batch;
    const struct kiln_kernel *join = kiln_planner_kernel(planner, &kiln_attention_join, 0);
    const int64_t splits = join ? splits_for(planner, kernel, it, tiling) : 1;
    const int64_t columns = it->result.axis[KILN_COLUMNS].extent;
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    kiln_attention_job job = kiln_attention_job_of(planner->call, it);
    if (splits > 1) {
        const int64_t floats = kiln_space_count(batch) * splits * kiln_result_rows(&it->result) *
                               (columns + STATISTICS);
        KILN_TRY(kiln_recipe_add_temporary(planner->recipe, (uint64_t)floats * sizeof(float),
                                           sizeof(float), &launch.buffers[0]));
    }
    tiling.split_k = splits;
    KILN_TRY(kiln_result_launch(planner, &launch, &it->result, tiling, &job.result, sizeof job));
    return splits > 1 ? add_join(planner, join, it, launch.buffers[0], splits) : KILN_OK;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *batch)
{
    const struct kiln_attention *it = kiln_attention_of(batch);
    const int64_t columns = it->result.axis[KILN_COLUMNS].extent;
    return add_launches(planner, kernel, it,
                        (struct kiln_tiling){kiln_tile_rows(kernel), columns, 2 * it->keys, 1, 1});
}

static kiln_status plan_registers(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                  const struct kiln_space *batch)
{
    const struct kiln_attention *it = kiln_attention_of(batch);
    const int64_t columns = kiln_max(kiln_tile_columns(kernel), 1);
    return add_launches(planner, kernel, it,
                        (struct kiln_tiling){1, columns, kiln_attention_products(it, columns), 1,
                                             kiln_planner_group(planner, kernel)});
}

bool kiln_attention_is_split(const struct kiln_planner *planner, const struct kiln_attention *it)
{
    return choose(planner, &kiln_attention_split, &it->result.batch) ||
           choose(planner, &kiln_attention_rows, &it->result.batch);
}

const struct kiln_strategy kiln_attention_rows = {
    .name = "attention.rows",
    .algorithm = KILN_FOR_CPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .choose = choose,
    .plan = plan,
};

const struct kiln_strategy kiln_attention_split = {
    .name = "attention.split",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .choose = choose,
    .plan = plan,
};

const struct kiln_strategy kiln_attention_registers = {
    .name = "attention.registers",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .choose = choose_registers,
    .plan = plan_registers,
};

const struct kiln_strategy kiln_attention_join = {
    .name = "attention.join",
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
};
