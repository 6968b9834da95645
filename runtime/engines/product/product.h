// The product engine. It plans matrix products, convolutions and pools alike, as a GEMM: rows of
// an input, each a window's channels, times columns of weights.
#ifndef KILN_ENGINES_PRODUCT_PRODUCT_H
#define KILN_ENGINES_PRODUCT_PRODUCT_H

#include "engines/layer/result.h"
#include "engines/product/product_job.h"

enum { KILN_INPUT = 1, KILN_WEIGHTS = 2 };

// The rows of the options of convolutions and pools. From KILN_OWN_OPTIONS on, they differ.
enum { KILN_LAYOUT, KILN_STRIDE, KILN_DILATION, KILN_PADDING, KILN_SAME, KILN_OWN_OPTIONS };
enum { KILN_GROUPS = KILN_OWN_OPTIONS, KILN_OUTPUT_PADDING = KILN_SAME };
enum { KILN_WINDOW = KILN_OWN_OPTIONS, KILN_CEIL, KILN_COUNT_PADDING };

// A product that applies steps to its input as it loads it has rules of its own, with a last option
// that counts the tensors which those steps read. They follow the weights.
enum { KILN_LOADING_MATMUL_NUMBER = 24, KILN_LOADING_CONV_NUMBER };

// Those of matmul_nbits.
enum { KILN_BITS, KILN_BLOCK, KILN_HAS_ZERO_POINTS };

struct kiln_gemm {
    struct kiln_result_space result; // It must be first, for kiln_gemm_of.
    kiln_window y;
    kiln_window x;
    int64_t channels;
    size_t block_inputs; // The scales and zero points that follow block-quantised weights.
    bool has_weights;
    bool is_depthwise;
};

extern const struct kiln_strategy kiln_product_general, kiln_product_finish, kiln_product_vector,
    kiln_product_window, kiln_product_registers, kiln_product_blocks, kiln_product_dots,
    kiln_product_tiles, kiln_product_mma, kiln_product_wgmma, kiln_product_matvec,
    kiln_product_winograd;

// Checks the inputs after the weights: those of the steps before a product, and then those after.
kiln_status kiln_product_settle(struct kiln_call *call, const kiln_desc *output);

kiln_status kiln_matmul_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_matmul_plan(struct kiln_planner *planner);

kiln_status kiln_nbits_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_nbits_plan(struct kiln_planner *planner);

extern const struct kiln_option kiln_matvec_options[];
kiln_status kiln_matvec_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_matvec_plan(struct kiln_planner *planner);

// The result's axes but the last. The inputs from the weights to `last_shared` do not move along
// them.
struct kiln_space kiln_rows_sharing_weights(const struct kiln_call *call, size_t last_shared);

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

// Gives a product of matrices its rows, which it reads through a window of one.
void kiln_gemm_take_rows(struct kiln_gemm *gemm, struct kiln_space rows);

// Adds a GEMM's launches, by the first strategy that fits.
kiln_status kiln_gemm_plan(struct kiln_planner *planner, struct kiln_gemm gemm);

// The rest is for strategies.

static inline const struct kiln_gemm *kiln_gemm_of(const struct kiln_space *batch)
{
    return (const struct kiln_gemm *)batch;
}

static inline int64_t kiln_gemm_k(const struct kiln_gemm *gemm)
{
    return gemm->channels * gemm->y.taps * gemm->x.taps;
}

static inline int64_t kiln_gemm_columns(const struct kiln_gemm *gemm)
{
    return gemm->result.axis[KILN_COLUMNS].extent;
}

// For a job's `processor`.
static inline uint32_t kiln_processor_flags(const struct kiln_planner *planner)
{
    return (planner->processor.has_avx512_vnni ? KILN_HAS_AVX512_VNNI : 0) |
           (planner->processor.has_avx_vnni ? KILN_HAS_AVX_VNNI : 0);
}

int64_t kiln_gemm_outputs(const struct kiln_gemm *gemm);

// The tiles of this size that cover every item's result.
int64_t kiln_gemm_tiles(const struct kiln_gemm *gemm, int64_t rows, int64_t columns);

// Whether it suits a fast kernel: k is not 0, and its offsets fit 32 bits.
bool kiln_gemm_fits_32_bits(const struct kiln_gemm *gemm);

bool kiln_gemm_is_flat(const struct kiln_gemm *gemm);

// Whether the weights are contiguous along k, and not along the columns.
bool kiln_gemm_has_k_major_weights(const struct kiln_gemm *gemm);

bool kiln_gemm_takes_tiles(const struct kiln_gemm *gemm);

// The strategy's kernel for a size of tile, from 1 to KILN_TILE_SIZES. Null if the bundle lacks it.
enum { KILN_TILE_SIZES = 4 };
const struct kiln_kernel *kiln_gemm_kernel(const struct kiln_planner *planner,
                                           const struct kiln_strategy *strategy,
                                           const struct kiln_gemm *gemm, int size);

// A tiling for kernels that take any, in which neighbouring work-items write neighbours.
struct kiln_tiling kiln_gemm_any_tiling(const struct kiln_planner *planner,
                                        const struct kiln_kernel *kernel,
                                        const struct kiln_gemm *gemm);

// Enough splits to give the device its waves of work-groups, each with `least` of k or more.
int64_t kiln_gemm_split_k(const struct kiln_planner *planner, const struct kiln_kernel *kernel,
                          const struct kiln_gemm *gemm, int64_t groups, int64_t least);

// The tiling's `k` is filled in, and its `split_k` is the most that is wanted.
kiln_status kiln_gemm_launch(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_gemm *gemm, struct kiln_tiling tiling);

#endif
