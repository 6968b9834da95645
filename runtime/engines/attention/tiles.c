// The strategies in which a work-group takes some queries through all of their keys.
#include "engines/attention/attention.h"

kiln_status kiln_attention_plan(struct kiln_planner *planner, const struct kiln_attention *it)
{
    const struct kiln_result_space *result = &it->result;
    const double rows = (double)(kiln_space_count(&result->batch) * kiln_result_rows(result));
    kiln_planner_count_flops(planner,
                             2 * rows * (double)it->keys *
                                 (double)(it->head_dim + result->axis[KILN_COLUMNS].extent));
    return kiln_plan_best(planner, &result->batch);
}

kiln_attention_job kiln_attention_job_of(const struct kiln_call *call,
                                         const struct kiln_attention *it)
{
    return (kiln_attention_job){.keys = (int32_t)it->keys,
                                .head_dim = (int32_t)it->head_dim,
                                .is_causal = call->options[KILN_CAUSAL].flag,
                                .appends = it->appends};
}

static bool fits_32_bits(const struct kiln_attention *it)
{
    const struct kiln_axis *axis = it->result.axis;
    const int64_t widest = kiln_max(it->head_dim, axis[KILN_COLUMNS].extent);
    int64_t reach[KILN_MAX_INPUTS][KILN_MATRIX_AXES];
    for (size_t at = 1; at <= it->own_inputs; at++) {
        const bool has_key_rows = at == KILN_KEY_INPUT || at == KILN_VALUE_INPUT;
        int64_t *own = reach[at - 1];
        own[KILN_IMAGES] = 1;
        own[KILN_YS] = axis[KILN_YS].extent;
        own[KILN_XS] = has_key_rows ? it->keys : axis[KILN_XS].extent;
        own[KILN_COLUMNS] = at > KILN_VALUE_INPUT ? kiln_max(it->keys, widest) : widest;
    }
    return kiln_result_fits_32_bits(&it->result, it->own_inputs,
                                    (const int64_t(*)[KILN_MATRIX_AXES])reach);
}

int64_t kiln_attention_products(const struct kiln_attention *it, int64_t columns)
{
    return kiln_min(it->keys * (1 + kiln_ceil_div(it->head_dim, columns)), KILN_MAX_EXTENT);
}

bool kiln_attention_suits_fast_kernels(const struct kiln_attention *it)
{
    return it->keys > 0 && it->head_dim > 0 && fits_32_bits(it);
}

const struct kiln_kernel *kiln_attention_kernel(const struct kiln_planner *planner,
                                                const struct kiln_strategy *strategy,
                                                const struct kiln_space *batch)
{
    enum { VARIANTS = 4 };
    const struct kiln_attention *it = kiln_attention_of(batch);
    const int64_t widest = kiln_max(it->head_dim, it->result.axis[KILN_COLUMNS].extent);
    const bool fits = kiln_attention_suits_fast_kernels(it);
    for (int variant = 1; fits && variant <= VARIANTS; variant++) {
        const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, variant);
        if (kernel && kiln_tile_columns(kernel) >= widest) {
            return kernel;
        }
    }
    return NULL;
}

// A work-group takes a tile's rows of queries. If the kernel has no tile, each work-item takes one.
static kiln_status plan_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    const struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    kiln_attention_job job = kiln_attention_job_of(planner->call, kiln_attention_of(batch));
    struct kiln_result_space by_head = *kiln_result_of(batch);
    struct kiln_space *heads = &by_head.batch;
    memmove(heads->axis + 1, heads->axis, (size_t)heads->rank++ * sizeof *heads->axis);
    heads->axis[0] = by_head.axis[KILN_YS];
    by_head.axis[KILN_YS] = (struct kiln_axis){.extent = 1};
    kiln_space_simplify(heads);
    const int64_t columns = kiln_max(kiln_tile_columns(kernel), 1);
    const int64_t products = kiln_attention_products(kiln_attention_of(batch), columns);
    const struct kiln_tiling tiling = {kiln_tile_rows(kernel) > 1 ? kiln_tile_rows(kernel)
                                                                  : launch.group,
                                       columns, products, 1, 1};
    return kiln_result_launch(planner, &launch, &by_head, tiling, &job.result, sizeof job);
}

#define FAST_STRATEGY(short_name, kind, what)                                                      \
    const struct kiln_strategy kiln_attention_##short_name = {.name = "attention." #short_name,    \
                                                              .algorithm = (kind),                 \
                                                              .needs = (what),                     \
                                                              .revision = 1,                       \
                                                              .job_bytes =                         \
                                                                  sizeof(kiln_attention_job),      \
                                                              .choose = kiln_attention_kernel,     \
                                                              .plan = plan_tiles}

FAST_STRATEGY(mma, KILN_FOR_GPU, NULL);
FAST_STRATEGY(tiles, KILN_FOR_GPU, "heads of up to 256 elements");
FAST_STRATEGY(blocks, KILN_FOR_CPU, "the same");

const struct kiln_strategy kiln_attention_general = {
    .name = "attention.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .always = true,
    .plan = plan_tiles,
};
