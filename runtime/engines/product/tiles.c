// The strategies that arithmetic limits. A kernel's tile has `run` rows and `tile` columns, and
// takes `unroll` terms in a step.
#include "engines/product/product.h"

// The variants after these many are the same tiles, for weights that are contiguous along the sum.
enum { TILE_SIZES = 4, LEAST_OUTPUTS = 16 };

static int64_t columns_of(const struct kiln_product *product)
{
    return product->result.axis[KILN_COLUMNS].extent;
}

static bool is_matrix(const struct kiln_product *product)
{
    return !product->is_depthwise && kiln_product_is_usual(product) &&
           kiln_result_rows(&product->result) * columns_of(product) >= LEAST_OUTPUTS;
}

static int64_t count_tiles(const struct kiln_product *product, int64_t rows, int64_t columns)
{
    return kiln_space_count(&product->result.batch) *
           kiln_ceil_div(kiln_result_rows(&product->result), rows) *
           kiln_ceil_div(columns_of(product), columns);
}

// Either variant of a size takes any weights, so the other one serves if a bundle lacks the best.
static const struct kiln_kernel *kernel_of(const struct kiln_planner *planner,
                                           const struct kiln_strategy *strategy,
                                           const struct kiln_product *product, int size)
{
    const int first = kiln_product_has_deep_weights(product) ? TILE_SIZES : 0;
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, first + size);
    kernel = kernel ? kernel : kiln_planner_kernel(planner, strategy, TILE_SIZES - first + size);
    return kernel && kernel->tile > 0 ? kernel : NULL;
}

// What one compute unit does in a cycle, and the cycles that it waits. These are fitted to an H100,
// and only their ratios matter.
struct pace {
    double products;
    double loads;
    double stores;
    double wait_for_step;
    int64_t held_sums; // The work-groups that fit in these wait together.
};

static const double launch_cycles = 10000;
static const double partials_in_a_cycle = 3;

struct choice {
    const struct kiln_kernel *kernel;
    int64_t parts;
    double cycles;
};

static double estimate(const struct kiln_planner *planner, const struct kiln_product *product,
                       const struct pace *pace, const struct kiln_kernel *kernel, int64_t parts)
{
    const double area = (double)kernel->run * kernel->tile;
    const int64_t groups = count_tiles(product, kernel->run, kernel->tile) * parts;
    const int64_t turns = kiln_ceil_div(groups, planner->compute_units);
    const int64_t rounds = kiln_ceil_div(turns, kiln_max(pace->held_sums / (int64_t)area, 1));
    const int64_t steps = kiln_ceil_div(kiln_product_terms(product), parts * kernel->unroll);
    const double term = area / pace->products + (kernel->run + kernel->tile) / pace->loads;
    const double cycles =
        (double)turns * ((double)(steps * kernel->unroll) * term + area / pace->stores) +
        (double)(rounds * steps) * pace->wait_for_step;
    const double partials = (double)groups * area / (double)planner->compute_units;
    return cycles + (parts > 1 ? launch_cycles + partials / partials_in_a_cycle : 0);
}

static const struct pace *pace_of(const char *strategy)
{
    static const struct pace tiles = {128, 12, 8, 350, 16384};
    static const struct pace mma = {2900, 22, 7, 220, 16384};
    static const struct pace wgmma = {3100, 60, 7, 380, 8192};
    return strcmp(strategy, kiln_product_wgmma.name) == 0 ? &wgmma
           : strcmp(strategy, kiln_product_mma.name) == 0 ? &mma
                                                          : &tiles;
}

static void try_parts(const struct kiln_planner *planner, const struct kiln_product *product,
                      const struct pace *pace, const struct kiln_kernel *kernel,
                      struct choice *best)
{
    enum { LEAST_TERMS = 64 };
    const int64_t most = kiln_product_parts(
        planner, kernel, product, count_tiles(product, kernel->run, kernel->tile), LEAST_TERMS);
    for (int64_t parts = 1; parts <= most; parts += 1 + parts / 4) {
        const double cycles = estimate(planner, product, pace, kernel, parts);
        if (!best->kernel || cycles < best->cycles) {
            *best = (struct choice){kernel, parts, cycles};
        }
    }
}

static struct choice best_of(const struct kiln_planner *planner,
                             const struct kiln_strategy *strategy,
                             const struct kiln_product *product)
{
    struct choice best = {0};
    for (int size = 1; is_matrix(product) && size <= TILE_SIZES; size++) {
        const struct kiln_kernel *kernel = kernel_of(planner, strategy, product, size);
        if (kernel) {
            try_parts(planner, product, pace_of(strategy->name), kernel, &best);
        }
    }
    return best;
}

static const struct kiln_kernel *choose_tiles(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy,
                                              const struct kiln_space *batch)
{
    return best_of(planner, strategy, kiln_product_of(batch)).kernel;
}

// Whether both operands come in whole vectors, if their first elements are aligned.
static bool comes_in_vectors(const struct kiln_product *product, int64_t lanes)
{
    const struct kiln_axis *axis = product->result.axis;
    const int64_t by_term = axis[KILN_XS].stride[KILN_WEIGHTS];
    const int64_t by_column = axis[KILN_COLUMNS].stride[KILN_WEIGHTS];
    const int64_t strides = axis[KILN_IMAGES].stride[KILN_INPUT] |
                            axis[KILN_YS].stride[KILN_INPUT] | axis[KILN_XS].stride[KILN_INPUT] |
                            product->channels | (by_column == 1 ? by_term : by_column);
    return strides % lanes == 0 && axis[KILN_COLUMNS].stride[KILN_INPUT] == 1 &&
           (by_term == 1 || by_column == 1) && kiln_product_is_flat(product);
}

static const struct kiln_kernel *choose_wgmma(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy,
                                              const struct kiln_space *batch)
{
    const struct kiln_product *product = kiln_product_of(batch);
    const struct choice own = best_of(planner, strategy, product);
    if (!own.kernel || !comes_in_vectors(product, own.kernel->lanes)) {
        return NULL;
    }
    const struct choice other = best_of(planner, &kiln_product_mma, product);
    return !other.kernel || own.cycles < other.cycles ? own.kernel : NULL;
}

static kiln_status plan_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    struct choice best = {0};
    try_parts(planner, kiln_product_of(batch), pace_of(kernel->strategy), kernel, &best);
    return kiln_product_launch(planner, kernel, kiln_product_of(batch),
                               (struct kiln_tiling){kernel->run, kernel->tile, 0, best.parts, 1});
}

static const struct kiln_kernel *choose_only(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *batch)
{
    const struct kiln_product *product = kiln_product_of(batch);
    return is_matrix(product) ? kernel_of(planner, strategy, product, 1) : NULL;
}

// Each work-item has a tile.
static kiln_status plan_registers(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                  const struct kiln_space *batch)
{
    enum { LEAST_TERMS = 256 };
    const struct kiln_product *product = kiln_product_of(batch);
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t groups = kiln_ceil_div(count_tiles(product, kernel->run, kernel->tile), group);
    const int64_t parts = kiln_product_parts(planner, kernel, product, groups, LEAST_TERMS);
    return kiln_product_launch(planner, kernel, product,
                               (struct kiln_tiling){kernel->run, kernel->tile, 0, parts, group});
}

// The extent of each of `count` even pieces, in whole steps.
static int64_t piece(int64_t extent, int64_t count, int64_t step, int64_t most)
{
    return kiln_min(kiln_ceil_div(extent, count * step) * step, most);
}

// The kernel's tile is the largest. A smaller one packs its operands more often, but may share the
// work out more evenly. `unroll` rows are computed together.
static kiln_status plan_blocks(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                               const struct kiln_space *batch)
{
    enum { PACKING = 16, PANEL = 4 };
    const struct kiln_product *product = kiln_product_of(batch);
    const int64_t rows = kiln_result_rows(&product->result);
    const int64_t columns = columns_of(product);
    const int64_t lanes = kernel->lanes;
    const int64_t step = lanes * (columns > PANEL * lanes ? PANEL : 1);
    const int64_t units = planner->compute_units;
    struct kiln_tiling best = {.parts = 1, .per_group = 1};
    double least = 0;
    for (int64_t down = 0; down <= units; down += 1 + down / 4) {
        for (int64_t across = 0; across <= units; across += 1 + across / 4) {
            const int64_t high =
                piece(rows, kiln_ceil_div(rows, kernel->run) + down, kernel->unroll, kernel->run);
            const int64_t wide =
                piece(columns, kiln_ceil_div(columns, kernel->tile) + across, step, kernel->tile);
            const double cost = (double)kiln_ceil_div(count_tiles(product, high, wide), units) *
                                (double)(high * wide + PACKING * (high + wide));
            if (least == 0 || cost < least) {
                least = cost;
                best.rows = high;
                best.columns = wide;
            }
        }
    }
    return kiln_product_launch(planner, kernel, product, best);
}

#define MATRIX_STRATEGY(short_name, kind, chooser, planner)                                        \
    const struct kiln_strategy kiln_product_##short_name = {.name = "product." #short_name,        \
                                                            .algorithm = (kind),                   \
                                                            .revision = 1,                         \
                                                            .job_bytes = sizeof(kiln_product_job), \
                                                            .choose = (chooser),                   \
                                                            .plan = (planner)}

MATRIX_STRATEGY(wgmma, KILN_FOR_GPU, choose_wgmma, plan_tiles);
MATRIX_STRATEGY(mma, KILN_FOR_GPU, choose_tiles, plan_tiles);
MATRIX_STRATEGY(tiles, KILN_FOR_GPU, choose_tiles, plan_tiles);
MATRIX_STRATEGY(registers, KILN_FOR_GPU, choose_only, plan_registers);
MATRIX_STRATEGY(blocks, KILN_FOR_CPU, choose_only, plan_blocks);
