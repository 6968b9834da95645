// What planners pass to kernels. This file is compiled twice: as C in the runtime, and as OpenCL C
// at the top of every program. A kernel takes its job, then a buffer and a kiln_operand for the
// output and for each input, then the op's parameters.
//
// Released bundles hold kernels that read these structs, so none of them may change. A strategy
// that needs more gets a new job struct and a new revision.
#ifndef KILN_KERNEL_ARGS_H
#define KILN_KERNEL_ARGS_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

// For n < 2^31, n / d is (mul_hi(n, multiplier) + n) >> shift.
typedef struct {
    uint32_t multiplier;
    uint32_t shift;
} kiln_divisor;

typedef struct {
    float step;
    int32_t zero_point;
} kiln_quant;

// A walk numbers the elements of a box, innermost axis first. Element i of an operand lies at
//     base + i * delta[0] + (i / period[1]) * delta[1] + (i / period[2]) * delta[2] + ...
// where period[k] is the product of the k innermost extents, so no remainders are needed.
// A reduction has two walks in one array: kept axes from the front, reduced axes from the back.
typedef struct {
    int64_t base;
    int64_t delta[8];
    kiln_quant quant;
} kiln_operand;

enum { KILN_SCALE_ONE, KILN_SCALE_SHIFT, KILN_SCALE_BY_255, KILN_SCALE_OTHER };

typedef struct {
    uint64_t wide_factor; // The bits of a double.
    float factor;
    uint32_t kind;
    uint32_t shift;
    uint32_t bias;          // Added before a shift or a division.
    uint32_t even_bias;     // 1 if a tie goes to the even neighbour.
    uint32_t negative_bias; // Added before shifting a negative product.
    uint32_t saturate;
    uint32_t unused;
} kiln_scale;

// Serial kernels lay rows up to this long end to end in private memory.
enum { KILN_MAX_STAGED_ROW = 256 };

// The map and move engines. Offsets within one launch fit in 32 bits. Pixel strategies walk over
// pixels and find the channel stride in delta[7]. The transpose walks over planes, and finds the
// strides along and across the output's rows in delta[7] and delta[6].
typedef struct {
    kiln_scale scale;
    kiln_divisor period[8];
    uint32_t levels; // The last period in use.
    uint32_t count;
    uint32_t inner;    // The innermost extent.
    uint32_t plane;    // The product of the two innermost extents; for planar, the channels.
    uint32_t cube;     // The product of the three innermost.
    uint32_t staged;   // Inputs go through private memory.
    int32_t lowest[9]; // The offsets that each operand may be read at.
    int32_t highest[9];
    uint32_t reciprocal; // 2^16 / min(inner, lanes), rounded up.
    uint32_t dense;      // Bit k: operand k's element i is at base + i. The output is operand 0.
    uint32_t gather;     // Some operand's rows cannot be loaded as vectors.
    uint32_t stream;     // The output is too large to be worth caching.
} kiln_map_job;

enum { KILN_FOLD_CONSTANT, KILN_FOLD_REPLICATE, KILN_FOLD_REFLECT, KILN_FOLD_SYMMETRIC };

// Kernels that need coordinates: pad, fill_border, and reverse with its axes on the device.
// Their operands hold plain strides in `delta`.
typedef struct {
    int64_t origin[8]; // Where coordinate 0 lies, counted from the input's first index.
    int64_t extent[8]; // The input's.
    uint64_t value;
    kiln_divisor by_size[8];
    kiln_divisor by_unit;
    uint32_t size[8]; // The box that this launch covers.
    uint32_t rank;
    uint32_t count;
    uint32_t gap_axis; // Along it the box skips the input's own indices.
    uint32_t fold;
    uint32_t unit; // Elements that move as one along axis 0.
    uint32_t stream;
    uint32_t innermost_first;
    uint32_t signed_axes;
    uint32_t axis_count;
    uint32_t unused;
} kiln_box_job;

// The reduce engine and softmax. A task is one chunk of one output's elements, and a team of
// work-items shares it.
typedef struct {
    int64_t total;        // Elements behind each final output, for a mean.
    int64_t first_index;  // Of this launch's first reduced element.
    int64_t split_stride; // Between one output's partial results.
    int64_t index_offset; // Of the partial indices, in 8-byte words from the start of the scratch.
    int64_t lowest;       // The offsets of the first input that may be read.
    int64_t highest;
    kiln_divisor period[8];
    kiln_divisor by_outputs;
    kiln_divisor by_row; // By `inner`; for columns, by `slots`.
    uint32_t kept_levels;
    uint32_t reduced_levels;
    uint32_t outputs; // For columns: the tiles of outputs.
    uint32_t tasks;
    uint32_t length; // Reduced elements for each output.
    uint32_t inner;  // The innermost reduced extent; for columns, the innermost kept one.
    uint32_t chunk;
    uint32_t team_shift;
    uint32_t batch;       // Tasks for each work-item; for short, each work-group's outputs.
    uint32_t slots;       // For columns: vectors in a row. For short: each work-group's inputs.
    uint32_t vectors;     // For columns: vectors of outputs. For short: all inputs.
    uint32_t fold;        // For columns: reduced rows that were laid side by side.
    uint32_t output_type; // 0 writes partial results.
    uint32_t stream;
} kiln_reduce_job;

#endif
