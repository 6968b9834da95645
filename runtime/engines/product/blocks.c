// product.blocks and product.dots: each work-item of a CPU packs the operands of a tile.
#include "engines/product/product.h"

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    return kiln_gemm_takes_tiles(gemm) ? kiln_gemm_kernel(planner, strategy, gemm, 1) : NULL;
}

// The extent of each of `count` even pieces, rounded up to a multiple.
static int64_t piece(int64_t extent, int64_t count, int64_t multiple, int64_t most)
{
    return kiln_min(kiln_ceil_div(extent, count * multiple) * multiple, most);
}

// The kernel's tile is the largest. A smaller one packs its operands more often, but may share the
// work out more evenly.
static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *batch)
{
    enum { PANEL = 4 };
    const int64_t packing = kiln_cost_of(kernel, KILN_COST_PACKING_COST);
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const int64_t rows = kiln_result_rows(&gemm->result);
    const int64_t columns = kiln_gemm_columns(gemm);
    const int64_t most_rows = kiln_tile_rows(kernel);
    const int64_t most_columns = kiln_tile_columns(kernel);
    const int64_t block_rows = kernel->unroll; // They are computed together.
    const int64_t lanes = kernel->lanes;
    const int64_t multiple = lanes * (columns > PANEL * lanes ? PANEL : 1);
    const int64_t units = planner->compute_units;
    struct kiln_tiling best = {.split_k = 1, .per_group = 1};
    double least = 0;
    for (int64_t down = 0; down <= units; down += 1 + down / 4) {
        for (int64_t across = 0; across <= units; across += 1 + across / 4) {
            const int64_t high =
                piece(rows, kiln_ceil_div(rows, most_rows) + down, block_rows, most_rows);
            const int64_t wide = piece(columns, kiln_ceil_div(columns, most_columns) + across,
                                       multiple, most_columns);
            const double cost = (double)kiln_ceil_div(kiln_gemm_tiles(gemm, high, wide), units) *
                                (double)(high * wide + packing * (high + wide));
            if (least == 0 || cost < least) {
                least = cost;
                best.rows = high;
                best.columns = wide;
            }
        }
    }
    return kiln_gemm_launch(planner, kernel, gemm, best);
}

const struct kiln_strategy kiln_product_blocks = {
    .name = "product.blocks",
    .algorithm = KILN_FOR_CPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose,
    .plan = plan,
};
const struct kiln_strategy kiln_product_dots = {
    .name = "product.dots",
    .algorithm = KILN_FOR_CPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose,
    .plan = plan,
};
