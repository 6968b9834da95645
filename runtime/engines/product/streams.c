// The strategies that memory limits: product.vector, for one row, and product.window, for depthwise
// convolutions and pools.
#include "engines/product/product.h"

enum { BY_COLUMNS = 1, BY_TERMS };

static const struct kiln_kernel *choose_vector(const struct kiln_planner *planner,
                                               const struct kiln_strategy *strategy,
                                               const struct kiln_space *batch)
{
    const struct kiln_product *product = kiln_product_of(batch);
    const struct kiln_axis *axis = product->result.axis;
    const bool by_columns = axis[KILN_COLUMNS].stride[KILN_WEIGHTS] == 1;
    const bool fits = kiln_result_rows(&product->result) == 1 && !product->is_depthwise &&
                      product->y.taps * product->x.taps == 1 && !product->y.before &&
                      !product->x.before && kiln_product_is_usual(product) &&
                      (by_columns || (axis[KILN_XS].stride[KILN_WEIGHTS] == 1 &&
                                      axis[KILN_COLUMNS].stride[KILN_INPUT] == 1));
    const struct kiln_kernel *kernel =
        fits ? kiln_planner_kernel(planner, strategy, by_columns ? BY_COLUMNS : BY_TERMS) : NULL;
    return kernel && (by_columns ? axis[KILN_COLUMNS].extent : product->channels) >= kernel->lanes
               ? kernel
               : NULL;
}

// A kernel's `tile` is the columns of a work-group. If it is 0, `run` work-items share each column.
static kiln_status plan_vector(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                               const struct kiln_space *batch)
{
    enum { LEAST_PART = 1 << 16 }; // Weights.
    const struct kiln_product *product = kiln_product_of(batch);
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t columns = kernel->tile ? kernel->tile : kiln_ceil_div(group, kernel->run);
    const int64_t groups =
        kiln_space_count(batch) * kiln_ceil_div(product->result.axis[KILN_COLUMNS].extent, columns);
    const int64_t parts =
        kiln_product_parts(planner, kernel, product, groups, kiln_ceil_div(LEAST_PART, columns));
    return kiln_product_launch(planner, kernel, product,
                               (struct kiln_tiling){1, columns, 0, parts, 1});
}

const struct kiln_strategy kiln_product_vector = {
    .name = "product.vector",
    .needs = "one row or one column, and a contiguous matrix",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_vector,
    .plan = plan_vector,
};

// The variants of templates/product/strategies.lua, from the second. The first takes any window.
static const struct {
    int32_t taps, stride;
} usual_windows[] = {{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {2, 2}};

static const struct kiln_kernel *choose_window(const struct kiln_planner *planner,
                                               const struct kiln_strategy *strategy,
                                               const struct kiln_space *batch)
{
    const struct kiln_product *product = kiln_product_of(batch);
    const struct kiln_axis *columns = &product->result.axis[KILN_COLUMNS];
    if (!product->is_depthwise || !kiln_product_is_usual(product) ||
        !kiln_result_has_rows(&product->result) || columns->stride[KILN_INPUT] != 1 ||
        (product->has_weights && columns->stride[KILN_WEIGHTS] != 1)) {
        return NULL;
    }
    const struct kiln_kernel *kernel = NULL;
    for (int at = 0; at < (int)KILN_COUNT(usual_windows); at++) {
        if (product->x.taps == usual_windows[at].taps &&
            product->x.stride == usual_windows[at].stride && product->x.dilation == 1) {
            kernel = kiln_planner_kernel(planner, strategy, at + 2);
        }
    }
    kernel = kernel ? kernel : kiln_planner_kernel(planner, strategy, 1);
    return kernel && columns->extent >= kernel->lanes ? kernel : NULL;
}

// A row of the result stands for a block of outputs, `unroll` high and `run` wide. A CPU's
// work-item takes a whole line of blocks.
static kiln_status plan_window(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                               const struct kiln_space *batch)
{
    struct kiln_product blocks = *kiln_product_of(batch);
    struct kiln_axis *axis = blocks.result.axis;
    axis[KILN_YS].extent = kiln_ceil_div(axis[KILN_YS].extent, kernel->unroll);
    axis[KILN_XS].extent = kernel->serial ? 1 : kiln_ceil_div(axis[KILN_XS].extent, kernel->run);
    const int64_t columns = kernel->serial ? axis[KILN_COLUMNS].extent : kernel->lanes;
    return kiln_product_launch(
        planner, kernel, &blocks,
        (struct kiln_tiling){1, columns, 0, 1, kiln_planner_group(planner, kernel)});
}

const struct kiln_strategy kiln_product_window = {
    .name = "product.window",
    .needs = "a group for each channel, and contiguous channels of a vector or more",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_window,
    .plan = plan_window,
};
