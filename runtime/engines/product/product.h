// The product engine. It plans matrix products, convolutions and pools alike: as rows of an input,
// each a window's channels, times columns of weights.
#ifndef KILN_ENGINES_PRODUCT_PRODUCT_H
#define KILN_ENGINES_PRODUCT_PRODUCT_H

#include "engines/product/product_job.h"
#include "engines/product/result.h"

enum { KILN_INPUT = 1, KILN_WEIGHTS = 2 };

// The rows of the options of convolutions and pools. From KILN_OWN_OPTIONS on, they differ.
enum { KILN_LAYOUT, KILN_STRIDE, KILN_DILATION, KILN_PADDING, KILN_SAME, KILN_OWN_OPTIONS };
enum { KILN_GROUPS = KILN_OWN_OPTIONS, KILN_OUTPUT_PADDING = KILN_SAME };
enum { KILN_WINDOW = KILN_OWN_OPTIONS, KILN_CEIL, KILN_COUNT_PADDING };

struct kiln_product {
    struct kiln_result_space result;
    kiln_window y;
    kiln_window x;
    int64_t channels;
    bool has_weights;
    bool is_depthwise;
};

extern const struct kiln_strategy kiln_product_general, kiln_product_finish, kiln_product_vector,
    kiln_product_window, kiln_product_registers, kiln_product_blocks, kiln_product_tiles,
    kiln_product_mma, kiln_product_wgmma;

kiln_status kiln_matmul_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_matmul_plan(struct kiln_planner *planner);

enum kiln_window_op { KILN_CONV, KILN_CONV_TRANSPOSE, KILN_MAX_POOL, KILN_AVG_POOL };

// A call's sizes. With one spatial axis, y has the extent 1.
struct kiln_windowed {
    int32_t spatial_axes;
    int32_t channel_axis;
    int64_t groups;
    int64_t group_inputs;
    int64_t group_outputs;
    kiln_window along[2]; // y, then x.
};

kiln_status kiln_windowed_read(const struct kiln_call *call, struct kiln_windowed *windowed);
kiln_status kiln_windowed_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_windowed_plan(struct kiln_planner *planner);
enum kiln_window_op kiln_window_op_of(const struct kiln_call *call);

// Adds a product's launches, by the first strategy that fits.
kiln_status kiln_product_plan(struct kiln_planner *planner, struct kiln_product product);

// The rest is for strategies.

static inline const struct kiln_product *kiln_product_of(const struct kiln_space *batch)
{
    return (const struct kiln_product *)batch;
}

static inline int64_t kiln_product_terms(const struct kiln_product *product)
{
    return product->channels * product->y.taps * product->x.taps;
}

// Whether it suits a fast kernel: it has terms, and its offsets fit 32 bits.
bool kiln_product_is_usual(const struct kiln_product *product);

bool kiln_product_is_flat(const struct kiln_product *product);

// Whether the weights are contiguous along the sum, and not along the columns.
bool kiln_product_has_deep_weights(const struct kiln_product *product);

// Enough parts to give the device its waves of work-groups, with at least `least` terms in each.
int64_t kiln_product_parts(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                           const struct kiln_product *product, int64_t groups, int64_t least);

// The tiling's `terms` are filled in, and its `parts` are the most that are wanted.
kiln_status kiln_product_launch(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                                const struct kiln_product *product, struct kiln_tiling tiling);

#endif
