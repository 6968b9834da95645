// product.vector: one row times a matrix.
#include "engines/product/product.h"

enum { BY_COLUMNS = 1, K_MAJOR, NARROW };

static const struct kiln_kernel *choose_vector(const struct kiln_planner *planner,
                                               const struct kiln_strategy *strategy,
                                               const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const struct kiln_axis *axis = gemm->result.axis;
    const bool by_columns = axis[KILN_COLUMNS].stride[KILN_WEIGHTS] == 1;
    const bool fits = kiln_result_rows(&gemm->result) == 1 && !gemm->is_depthwise &&
                      gemm->y.taps * gemm->x.taps == 1 && !gemm->y.before && !gemm->x.before &&
                      kiln_gemm_fits_32_bits(gemm) &&
                      (by_columns || (axis[KILN_XS].stride[KILN_WEIGHTS] == 1 &&
                                      axis[KILN_COLUMNS].stride[KILN_INPUT] == 1));
    const struct kiln_kernel *kernel =
        fits ? kiln_planner_kernel(planner, strategy, by_columns ? BY_COLUMNS : K_MAJOR) : NULL;
    if (!kernel || (by_columns ? axis[KILN_COLUMNS].extent : gemm->channels) < kernel->lanes) {
        return NULL;
    }
    // A matrix that is too small to split would otherwise go to a few work-groups.
    const int64_t least = kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT_WEIGHTS);
    const bool is_small = kiln_gemm_outputs(gemm) * gemm->channels < planner->compute_units * least;
    const struct kiln_kernel *narrow =
        by_columns && is_small ? kiln_planner_kernel(planner, strategy, NARROW) : NULL;
    return narrow ? narrow : kernel;
}

// If the kernel does not fix a work-group's columns, several work-items share each column.
static kiln_status plan_vector(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                               const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t column_threads = kernel->run;
    const int64_t columns = kernel->tile ? kernel->tile : kiln_ceil_div(group, column_threads);
    const int64_t groups =
        kiln_space_count(batch) * kiln_ceil_div(gemm->result.axis[KILN_COLUMNS].extent, columns);
    const int64_t least =
        kiln_ceil_div(kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT_WEIGHTS), columns);
    const int64_t split_k = kiln_gemm_split_k(planner, kernel, gemm, groups, least);
    return kiln_gemm_launch(planner, kernel, gemm, (struct kiln_tiling){1, columns, 0, split_k, 1});
}

const struct kiln_strategy kiln_product_vector = {
    .name = "product.vector",
    .needs = "one row or one column, and a contiguous matrix",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_vector,
    .plan = plan_vector,
};
