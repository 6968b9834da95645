// product.vector: one row times a matrix.
#include "engines/product/product.h"

enum { BY_COLUMNS = 1, K_MAJOR, NARROW };

// Such a matrix would go to a few work-groups.
static bool is_too_small_to_split(const struct kiln_planner *planner,
                                  const struct kiln_kernel *kernel, const struct kiln_gemm *gemm)
{
    const int64_t least = kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT_WEIGHTS);
    return kiln_gemm_outputs(gemm) * gemm->channels < planner->compute_units * least;
}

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
    if (!fits) {
        return NULL;
    }
    const struct kiln_kernel *usual =
        kiln_planner_kernel(planner, strategy, by_columns ? BY_COLUMNS : K_MAJOR);
    const struct kiln_kernel *narrow =
        by_columns ? kiln_planner_kernel(planner, strategy, NARROW) : NULL;
    const struct kiln_kernel *kernel =
        narrow && (!usual || is_too_small_to_split(planner, usual, gemm)) ? narrow : usual;
    const int64_t contiguous = by_columns ? axis[KILN_COLUMNS].extent : gemm->channels;
    return kernel && contiguous >= kernel->lanes ? kernel : NULL;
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
