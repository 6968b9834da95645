// product.tiles, product.mma and product.wgmma, whose work-groups share tiles in local memory. A
// cost model picks the tile, and how far to split k.
#include "engines/product/product.h"

struct choice {
    const struct kiln_kernel *kernel;
    int64_t split_k;
    double cycles;
};

static double cost(const struct kiln_kernel *kernel, enum kiln_cost which)
{
    return (double)kiln_cost_of(kernel, which);
}

// What a kernel's work-group costs, however k is split.
struct model {
    int64_t tiles;
    int64_t k_tiles;
    int64_t resident;
    double area;
    double each_k_tile;
    double storing;
    double waiting;
    double launch;
};

static struct model model_of(const struct kiln_planner *planner, const struct kiln_gemm *gemm,
                             const struct kiln_kernel *kernel)
{
    const int64_t rows = kiln_tile_rows(kernel);
    const int64_t columns = kiln_tile_columns(kernel);
    const double area = (double)(rows * columns);
    const double each_k = area / cost(kernel, KILN_COST_PRODUCTS_PER_CYCLE) +
                          (double)(rows + columns) / cost(kernel, KILN_COST_LOADS_PER_CYCLE);
    struct model model = {
        .tiles = kiln_gemm_tiles(gemm, rows, columns),
        .k_tiles = kiln_ceil_div(kiln_gemm_k(gemm), kiln_tile_k(kernel)),
        .resident = kiln_max(kiln_cost_of(kernel, KILN_COST_RESIDENT_SUMS) / (rows * columns), 1),
        .area = area,
        .each_k_tile = (double)kiln_tile_k(kernel) * each_k,
        .storing = area / cost(kernel, KILN_COST_STORES_PER_CYCLE),
        .waiting = cost(kernel, KILN_COST_WAIT_CYCLES),
        .launch = cost(kernel, KILN_COST_LAUNCH_CYCLES),
    };
    if (planner->call->operands[KILN_INPUT].element_size == 1) {
        // The costs are those of floats. Tensor cores take two bytes for each, and the other
        // kernels four. Sums past the last column are not requantised.
        const int64_t used = kiln_gemm_columns(gemm);
        model.each_k_tile /= strcmp(kernel->strategy, kiln_product_mma.name) == 0 ? 2 : 4;
        model.storing *= (double)used / (double)(kiln_ceil_div(used, columns) * columns);
        // Fitted on an H100, where a split of bytes has to save this much more before it pays.
        model.launch *= 1.3;
    }
    return model;
}

// The cycles of one compute unit. It does the arithmetic of its work-groups in turn, but those that
// are resident together wait for their loads together.
static double estimate(const struct model *model, int64_t compute_units, int64_t split_k)
{
    const int64_t turns = kiln_ceil_div(model->tiles * split_k, compute_units);
    const int64_t k_tiles = kiln_ceil_div(model->k_tiles, split_k);
    const double each_group = (double)k_tiles * model->each_k_tile + model->storing;
    const double waits = (double)(kiln_ceil_div(turns, model->resident) * k_tiles);
    return (double)turns * each_group + waits * model->waiting;
}

static void keep_best(struct choice *best, struct choice other)
{
    if (!best->kernel || other.cycles < best->cycles) {
        *best = other;
    }
}

static void try_splits(const struct kiln_planner *planner, const struct kiln_gemm *gemm,
                       const struct kiln_kernel *kernel, struct choice *best)
{
    const struct model model = model_of(planner, gemm, kernel);
    const int64_t units = planner->compute_units;
    keep_best(best, (struct choice){kernel, 1, estimate(&model, units, 1)});
    const int64_t most = kiln_gemm_split_k(planner, kernel, gemm, model.tiles,
                                           kiln_cost_of(kernel, KILN_COST_LEAST_SPLIT));
    if (most == 1) {
        return;
    }
    const double each_split = (double)model.tiles * model.area / (double)units /
                              cost(kernel, KILN_COST_PARTIALS_PER_CYCLE);
    for (int64_t split_k = 2; split_k <= most; split_k += 1 + split_k / 4) {
        const double finishing = model.launch + (double)split_k * each_split;
        if (finishing >= best->cycles) {
            break;
        }
        keep_best(best,
                  (struct choice){kernel, split_k, estimate(&model, units, split_k) + finishing});
    }
}

static struct choice best_of(const struct kiln_planner *planner,
                             const struct kiln_strategy *strategy, const struct kiln_gemm *gemm)
{
    struct choice best = {0};
    const bool takes_tiles = kiln_gemm_takes_tiles(gemm);
    for (int size = 1; takes_tiles && size <= KILN_TILE_SIZES; size++) {
        const struct kiln_kernel *kernel = kiln_gemm_kernel(planner, strategy, gemm, size);
        if (kernel) {
            try_splits(planner, gemm, kernel, &best);
        }
    }
    return best;
}

static const struct kiln_kernel *choose_tiles(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy,
                                              const struct kiln_space *batch)
{
    return best_of(planner, strategy, kiln_gemm_of(batch)).kernel;
}

// Whether both operands come in whole vectors, if their first elements are aligned.
static bool comes_in_vectors(const struct kiln_gemm *gemm, int64_t lanes)
{
    const struct kiln_axis *axis = gemm->result.axis;
    const int64_t k_stride = axis[KILN_XS].stride[KILN_WEIGHTS];
    const int64_t by_column = axis[KILN_COLUMNS].stride[KILN_WEIGHTS];
    const int64_t strides = axis[KILN_IMAGES].stride[KILN_INPUT] |
                            axis[KILN_YS].stride[KILN_INPUT] | axis[KILN_XS].stride[KILN_INPUT] |
                            (kiln_gemm_k(gemm) > gemm->channels ? gemm->channels : 0) |
                            (by_column == 1 ? k_stride : by_column);
    return strides % lanes == 0 && axis[KILN_COLUMNS].stride[KILN_INPUT] == 1 &&
           (k_stride == 1 || by_column == 1) && kiln_gemm_is_flat(gemm);
}

static const struct kiln_kernel *choose_wgmma(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy,
                                              const struct kiln_space *batch)
{
    const struct kiln_gemm *gemm = kiln_gemm_of(batch);
    const struct choice own = best_of(planner, strategy, gemm);
    if (!own.kernel || !comes_in_vectors(gemm, own.kernel->lanes)) {
        return NULL;
    }
    const struct choice other = best_of(planner, &kiln_product_mma, gemm);
    return !other.kernel || own.cycles < other.cycles ? own.kernel : NULL;
}

static kiln_status plan_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    struct choice best = {0};
    try_splits(planner, kiln_gemm_of(batch), kernel, &best);
    return kiln_gemm_launch(planner, kernel, kiln_gemm_of(batch),
                            (struct kiln_tiling){kiln_tile_rows(kernel), kiln_tile_columns(kernel),
                                                 0, best.split_k, 1});
}

const struct kiln_strategy kiln_product_wgmma = {
    .name = "product.wgmma",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_wgmma,
    .plan = plan_tiles,
};
const struct kiln_strategy kiln_product_mma = {
    .name = "product.mma",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_tiles,
    .plan = plan_tiles,
};
const struct kiln_strategy kiln_product_tiles = {
    .name = "product.tiles",
    .algorithm = KILN_FOR_GPU,
    .revision = 1,
    .job_bytes = sizeof(kiln_product_job),
    .choose = choose_tiles,
    .plan = plan_tiles,
};
