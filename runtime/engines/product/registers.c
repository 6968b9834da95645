// product.registers: each work-item of a GPU has a tile of its own.
#include "engines/product/product.h"

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    return kiln_gemm_takes_tiles(gemm) ? kiln_gemm_kernel(planner, strategy, gemm, 1) : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t rows = kiln_tile_rows(kernel);
    const int64_t columns = kiln_tile_columns(kernel);
    const int64_t groups = kiln_ceil_div(kiln_gemm_tiles(gemm, rows, columns), group);
    const int64_t split_k = kiln_gemm_split_k(planner, kernel, gemm, groups,
                                              kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT));
    return kiln_gemm_launch(planner, kernel, gemm,
                            (struct kiln_tiling){rows, columns, 0, split_k, group});
}

const struct kiln_strategy kiln_product_registers = {
    .name = "product.registers",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose,
    .plan = plan,
};
