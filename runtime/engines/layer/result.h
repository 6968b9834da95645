// What the product, norm and attention engines share. The inputs after an op's own are those of its
// fused steps, and broadcast to its result.
#ifndef KILN_ENGINES_LAYER_RESULT_H
#define KILN_ENGINES_LAYER_RESULT_H

#include "engines/index/index.h"
#include "engines/layer/result_job.h"

enum { KILN_IMAGES, KILN_YS, KILN_XS, KILN_COLUMNS, KILN_MATRIX_AXES };
enum { KILN_MAX_EXTENT = 1 << 30 };

struct kiln_result_space {
    struct kiln_space batch; // It must be first, for kiln_result_of.
    struct kiln_axis axis[KILN_MATRIX_AXES];
};

// The whole, from the batch that a planner hands to a strategy.
static inline const struct kiln_result_space *kiln_result_of(const struct kiln_space *batch)
{
    return (const struct kiln_result_space *)batch;
}

struct kiln_tiling {
    int64_t rows;
    int64_t columns;
    int64_t k;
    int64_t split_k;
    int64_t per_group; // Tiles.
};

// The tile that a kernel was generated for. Its record has no fields for these, so the generator
// stores them in those that a tiled kernel does not need.
static inline int64_t kiln_tile_rows(const struct kiln_kernel *kernel)
{
    return kernel->run;
}

static inline int64_t kiln_tile_columns(const struct kiln_kernel *kernel)
{
    return kernel->tile;
}

static inline int64_t kiln_tile_k(const struct kiln_kernel *kernel)
{
    return kernel->unroll;
}

// Gives the output the shape that the first `inputs` broadcast to, but for each one's last two
// axes. `added` axes follow, for the caller to fill in.
kiln_status kiln_result_batch(const struct kiln_call *call, size_t inputs, int32_t added,
                              kiln_desc *output);

kiln_status kiln_check_broadcast(const kiln_desc *desc, const kiln_desc *whole);

// Makes the output's shape the call's. The inputs from `first` on must broadcast to it.
kiln_status kiln_result_settle(struct kiln_call *call, size_t first, const kiln_desc *output);

kiln_status kiln_check_extent(int64_t extent, const char *what);

// An axis of the output, counted from 1 at its end, with each operand's stride along it.
struct kiln_axis kiln_result_axis(const struct kiln_call *call, int32_t back);

// No batch, and a matrix of one element.
struct kiln_result_space kiln_result_empty(const struct kiln_call *call);

// Takes as many of the axes for rows as it can, and adds the others to the batch.
void kiln_result_take_rows(struct kiln_result_space *result, struct kiln_space rows);

int64_t kiln_result_rows(const struct kiln_result_space *result);

// Whether a kernel may count each operand's offsets within a matrix in 32 bits. No input's index
// passes `own_reach[slot]`, or else the result's extent.
bool kiln_result_fits_32_bits(const struct kiln_result_space *result, size_t own_inputs,
                              const int64_t (*own_reach)[KILN_MATRIX_AXES]);

// Whether the output's columns are contiguous.
static inline bool kiln_result_has_rows(const struct kiln_result_space *result)
{
    return result->axis[KILN_COLUMNS].stride[0] == 1;
}

// Adds launches that cover the result. `job` begins with a kiln_result, which this fills in. An
// operand whose buffer the launch has replaced gets no offsets.
kiln_status kiln_result_launch(struct kiln_planner *planner, const struct kiln_launch *launch,
                               const struct kiln_result_space *result, struct kiln_tiling tiling,
                               kiln_result *job, size_t job_size);

#endif
