// product.general: each work-item adds up whole results, of any layout.
#include "engines/product/product.h"

static kiln_status plan_general(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    struct kiln_tiling tiling = kiln_gemm_any_tiling(planner, kernel, gemm);
    const int64_t groups = kiln_ceil_div(kiln_gemm_outputs(gemm), tiling.rows * tiling.columns);
    tiling.split_k = kiln_gemm_split_k(planner, kernel, gemm, groups,
                                       kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT));
    return kiln_gemm_launch(planner, kernel, gemm, tiling);
}

const struct kiln_strategy kiln_product_general = {
    .name = "product.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .always = true,
    .plan = plan_general,
};
