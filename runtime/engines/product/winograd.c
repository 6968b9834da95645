// product.winograd: a CPU's convolutions of 3 by 3, with 16 products for each patch of 2 by 2
// outputs in place of 36.
#include "engines/product/product.h"

static bool suits(const kiln_window *window)
{
    return window->taps == 3 && window->stride == 1 && window->dilation > 0;
}

// A patch's outputs lie a dilation apart.
static int64_t patches(const kiln_window *window)
{
    const int64_t period = 2 * (int64_t)window->dilation;
    return window->extent / period * window->dilation +
           kiln_min(window->extent % period, window->dilation);
}

static struct kiln_gemm in_patches(struct kiln_gemm gemm)
{
    gemm.result.axis[KILN_YS].extent = patches(&gemm.y);
    gemm.result.axis[KILN_XS].extent = patches(&gemm.x);
    return gemm;
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const struct kiln_axis *columns = &gemm->result.axis[KILN_COLUMNS];
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 1);
    if (!kernel || !suits(&gemm->y) || !suits(&gemm->x) || !kiln_gemm_takes_tiles(gemm) ||
        columns->stride[KILN_INPUT] != 1 || columns->stride[KILN_WEIGHTS] != 1 ||
        kiln_min(gemm->channels, columns->extent) < kernel->lanes) {
        return NULL;
    }
    // Transforming a weight costs as much as using it in `packing` patches.
    const struct kiln_gemm patched = in_patches(*gemm);
    const int64_t packing = kiln_cost_of(kernel, KILN_COST_PACKING_COST);
    const int64_t products = 16 * (kiln_result_rows(&patched.result) + packing);
    return products < 9 * kiln_result_rows(&gemm->result) ? kernel : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *batch)
{
    const struct kiln_gemm patched = in_patches(*kiln_gemm_of(batch));
    return kiln_product_blocks.plan(planner, kernel, &patched.result.batch);
}

const struct kiln_strategy kiln_product_winograd = {
    .name = "product.winograd",
    .algorithm = KILN_FOR_CPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose,
    .plan = plan,
};
