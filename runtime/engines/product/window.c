// product.window: depthwise convolutions and pools, in vectors of channels.
#include "engines/product/product.h"

// The variants of templates/product/strategies.lua, from the second. The first takes any window.
static const struct {
    int32_t taps, stride;
} common_windows[] = {{3, 1}, {3, 2}, {5, 1}, {5, 2}, {7, 1}, {2, 2}};

// The variants after these take the same windows in small blocks.
enum { WINDOW_FORMS = 1 + KILN_COUNT(common_windows) };

static const struct kiln_kernel *kernel_from(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_gemm *gemm, int first_variant)
{
    const struct kiln_kernel *kernel = NULL;
    for (int at = 0; at < (int)KILN_COUNT(common_windows); at++) {
        if (gemm->x.taps == common_windows[at].taps &&
            gemm->x.stride == common_windows[at].stride && gemm->x.dilation == 1) {
            kernel = kiln_planner_kernel(planner, strategy, first_variant + 1 + at);
        }
    }
    kernel = kernel ? kernel : kiln_planner_kernel(planner, strategy, first_variant);
    return kernel && kiln_gemm_columns(gemm) >= kernel->lanes ? kernel : NULL;
}

// Large blocks would not be aligned, or would leave most of the device idle.
static bool needs_small_blocks(const struct kiln_planner *planner, const struct kiln_gemm *gemm,
                               const struct kiln_kernel *large)
{
    int64_t offsets = kiln_gemm_columns(gemm);
    for (int at = 0; at <= KILN_INPUT; at++) {
        offsets |= gemm->result.axis[KILN_XS].stride[at] | planner->offsets[at];
    }
    const int64_t block = (int64_t)large->run * large->unroll * large->lanes;
    const int64_t items = kiln_gemm_outputs(gemm) / block;
    return offsets % large->lanes != 0 ||
           items < planner->compute_units * kiln_cost_of(large, KILN_COST_SMALL_BLOCK_ITEMS);
}

static const struct kiln_kernel *choose_window(const struct kiln_planner *planner,
                                               const struct kiln_strategy *strategy,
                                               const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const struct kiln_axis *columns = &gemm->result.axis[KILN_COLUMNS];
    if (!gemm->is_depthwise || !kiln_gemm_fits_32_bits(gemm) ||
        !kiln_result_has_rows(&gemm->result) || columns->stride[KILN_INPUT] != 1 ||
        (gemm->has_weights && columns->stride[KILN_WEIGHTS] != 1)) {
        return NULL;
    }
    const struct kiln_kernel *large = kernel_from(planner, strategy, gemm, 1);
    const struct kiln_kernel *small = kernel_from(planner, strategy, gemm, 1 + WINDOW_FORMS);
    const bool suits_large = large && (large->for_cpu || !needs_small_blocks(planner, gemm, large));
    return small && !suits_large ? small : large;
}

// A row of the result stands for a block of outputs. A CPU's work-item takes a whole line of
// blocks.
static kiln_status plan_window(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                               const struct kiln_space *batch)
{
    const int64_t block_width = kernel->run;
    const int64_t block_height = kernel->unroll;
    struct kiln_gemm blocks = *kiln_gemm_of(batch);
    struct kiln_axis *axis = blocks.result.axis;
    axis[KILN_YS].extent = kiln_ceil_div(axis[KILN_YS].extent, block_height);
    axis[KILN_XS].extent = kernel->for_cpu ? 1 : kiln_ceil_div(axis[KILN_XS].extent, block_width);
    const int64_t columns = kernel->for_cpu ? axis[KILN_COLUMNS].extent : kernel->lanes;
    return kiln_gemm_launch(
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
