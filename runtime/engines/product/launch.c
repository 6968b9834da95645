// What the strategies of products share, and the two that every bundle has.
#include "engines/product/product.h"
#include "shape/encode.h"

enum { MOST_SCRATCH_BYTES = 16 << 20, MOST_PARTS = 256, PART_STEP = 64, CPU_TILE = 256 };

static int64_t weight_stride(const struct kiln_product *product, int slot)
{
    return product->result.axis[slot].stride[KILN_WEIGHTS];
}

bool kiln_product_is_flat(const struct kiln_product *product)
{
    const int64_t between_taps = weight_stride(product, KILN_XS) * product->channels;
    return product->has_weights &&
           (product->x.taps == 1 || weight_stride(product, KILN_YS) == between_taps) &&
           (product->y.taps == 1 ||
            weight_stride(product, KILN_IMAGES) == between_taps * product->x.taps);
}

bool kiln_product_has_deep_weights(const struct kiln_product *product)
{
    return kiln_abs(weight_stride(product, KILN_XS)) <
               kiln_abs(weight_stride(product, KILN_COLUMNS)) &&
           weight_stride(product, KILN_COLUMNS) != 1;
}

bool kiln_product_is_usual(const struct kiln_product *product)
{
    const struct kiln_axis *axis = product->result.axis;
    const int64_t columns = axis[KILN_COLUMNS].extent;
    const int64_t reach[][KILN_MATRIX_AXES] = {
        {axis[KILN_IMAGES].extent, product->y.source, product->x.source,
         product->is_depthwise ? columns : product->channels},
        {product->y.taps, product->x.taps, product->channels, columns}};
    return kiln_product_terms(product) > 0 && product->y.source > 0 && product->x.source > 0 &&
           kiln_result_is_narrow(&product->result, 1 + product->has_weights, reach);
}

static int64_t count_outputs(const struct kiln_product *product)
{
    return kiln_space_count(&product->result.batch) * kiln_result_rows(&product->result) *
           product->result.axis[KILN_COLUMNS].extent;
}

// The most parts that its sum may be split into.
static int64_t most_parts(const struct kiln_product *product)
{
    const int64_t fitting = MOST_SCRATCH_BYTES / (int64_t)sizeof(float) / count_outputs(product);
    return product->has_weights && product->result.batch.rank <= KILN_BATCH_LEVELS
               ? kiln_max(kiln_min(fitting, MOST_PARTS), 1)
               : 1;
}

int64_t kiln_product_parts(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                           const struct kiln_product *product, int64_t groups, int64_t least)
{
    const int64_t wanted = planner->compute_units * kernel->waves / groups;
    return kiln_max(
        kiln_min(kiln_min(wanted, kiln_product_terms(product) / least), most_parts(product)), 1);
}

// A tiling for kernels that take any, in which neighbouring work-items write neighbours.
static struct kiln_tiling any_tiling(const struct kiln_planner *planner,
                                     const struct kiln_kernel *kernel,
                                     const struct kiln_product *product)
{
    const struct kiln_result_space *result = &product->result;
    const int64_t size = kernel->serial ? CPU_TILE : kiln_planner_group(planner, kernel);
    const int64_t columns = result->axis[KILN_COLUMNS].extent;
    const int64_t by_rows = size / kiln_min(kiln_result_rows(result), size);
    const int64_t width = kiln_result_has_rows(result)
                              ? kiln_ceil_div(columns, kiln_ceil_div(columns, size))
                              : kiln_min(columns, by_rows);
    return (struct kiln_tiling){.rows = size / width, .columns = width, .parts = 1, .per_group = 1};
}

static kiln_status add_finish(struct kiln_planner *planner, const struct kiln_product *product,
                              uint32_t partials, kiln_product_job job)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, &kiln_product_finish, 0);
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, product->result.batch.operands);
    launch.buffers[KILN_INPUT] = partials;
    launch.finishes = true;
    job.summed_parts = job.result.parts;
    return kiln_result_launch(planner, &launch, &product->result,
                              any_tiling(planner, kernel, product), &job.result, sizeof job);
}

kiln_status kiln_product_launch(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_product *product, struct kiln_tiling tiling)
{
    _Static_assert(sizeof(kiln_product_job) <= KILN_MAX_JOB_BYTES, "a launch holds the job");
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, product->result.batch.operands);
    tiling.terms = kiln_product_terms(product);
    const int64_t part_terms =
        kiln_max(kiln_ceil_div(tiling.terms, tiling.parts * PART_STEP), 1) * PART_STEP;
    tiling.parts = kiln_max(kiln_ceil_div(tiling.terms, part_terms), 1);
    kiln_product_job job = {.y = product->y,
                            .x = product->x,
                            .by_channels = kiln_divisor_of(product->channels),
                            .by_taps = kiln_divisor_of(product->x.taps),
                            .channels = (int32_t)product->channels,
                            .part_terms = (int32_t)part_terms,
                            .is_depthwise = product->is_depthwise,
                            .is_flat = kiln_product_is_flat(product)};
    if (tiling.parts > 1) {
        const int64_t bytes = count_outputs(product) * tiling.parts * (int64_t)sizeof(float);
        KILN_TRY(kiln_recipe_add_temporary(planner->recipe, (uint64_t)bytes, sizeof(float),
                                           &launch.buffers[0]));
    }
    KILN_TRY(
        kiln_result_launch(planner, &launch, &product->result, tiling, &job.result, sizeof job));
    return tiling.parts > 1 ? add_finish(planner, product, launch.buffers[0], job) : KILN_OK;
}

kiln_status kiln_product_plan(struct kiln_planner *planner, struct kiln_product product)
{
    struct kiln_axis *axis = product.result.axis;
    kiln_space_simplify(&product.result.batch);
    if (product.has_weights) {
        // With one channel, the next term is the next tap.
        if (product.channels == 1) {
            axis[KILN_XS].stride[KILN_WEIGHTS] =
                weight_stride(&product, product.x.taps > 1 ? KILN_YS : KILN_IMAGES);
        }
        kiln_planner_count_flops(planner, 2 * (double)count_outputs(&product) *
                                              (double)kiln_product_terms(&product));
    }
    return kiln_plan_best(planner, &product.result.batch);
}

static kiln_status plan_general(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *batch)
{
    enum { LEAST_TERMS = 512 };
    const struct kiln_product *product = kiln_product_of(batch);
    struct kiln_tiling tiling = any_tiling(planner, kernel, product);
    const int64_t groups = kiln_ceil_div(count_outputs(product), tiling.rows * tiling.columns);
    tiling.parts = kiln_product_parts(planner, kernel, product, groups, LEAST_TERMS);
    return kiln_product_launch(planner, kernel, product, tiling);
}

const struct kiln_strategy kiln_product_general = {
    .name = "product.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .always = true,
    .plan = plan_general,
};
const struct kiln_strategy kiln_product_finish = {
    .name = "product.finish",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .always = true,
    .finishes = true,
};
