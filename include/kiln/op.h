// An op is a name and its options. docs/ops.md lists the ops, their types and their rules. A
// manifest's pipeline is called like an op, and each *_multi call is the form for several outputs.
#ifndef KILN_OP_H
#define KILN_OP_H

#include <kiln/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_MAX_INPUTS 8
#define KILN_MAX_PARAMS 8

// A pipeline may have this many inputs and as many outputs, and this many parameters and as many
// sizes.
#define KILN_MAX_PORTS 1024
#define KILN_MAX_PIPELINE_PARAMS 128

typedef enum kiln_op_flag {
    KILN_ALL_AXES = 1,       // In place of a list of axes.
    KILN_KEEP_DIMS = 2,      // Reduced axes stay, with extent 1.
    KILN_INNERMOST_FIRST = 4 // In reverse's tensor of axes, 0 is the last axis.
} kiln_op_flag;

typedef enum kiln_rounding {
    KILN_ROUND_HALF_EVEN = 0,
    KILN_ROUND_HALF_UP = 1,
    KILN_ROUND_ZERO = 2
} kiln_rounding;

typedef enum kiln_overflow { KILN_WRAP = 0, KILN_SATURATE = 1 } kiln_overflow;

typedef enum kiln_border_mode {
    KILN_BORDER_CONSTANT = 0,
    KILN_BORDER_REPLICATE = 1, // a a | a b c
    KILN_BORDER_REFLECT = 2,   // c b | a b c
    KILN_BORDER_SYMMETRIC = 3, // b a | a b c
    KILN_BORDER_UNDEFINED = 4  // fill_border only: nothing is written.
} kiln_border_mode;

// A ratio, so that 1/255 is exact. This struct will not grow.
typedef struct kiln_ratio {
    double numerator;
    double denominator;
} kiln_ratio;

// A value for one of an op's named scalar parameters. This struct will not grow.
typedef struct kiln_param {
    const char *name;
    kiln_scalar value;
} kiln_param;

typedef enum kiln_attr_kind {
    KILN_ATTR_NUMBER = 0,
    KILN_ATTR_WORD = 1,
    KILN_ATTR_INTS = 2,
    KILN_ATTR_REALS = 3
} kiln_attr_kind;

// A value for one of an op's named options. Make one with a kiln_attr_* function. It borrows its
// name, word and list. This struct will not grow.
typedef struct kiln_attr {
    const char *name;
    kiln_attr_kind kind;
    size_t count; // The length of a list.
    union {
        kiln_scalar number;
        const char *word;
        const int64_t *ints;
        const double *reals;
    } as;
} kiln_attr;

static inline kiln_attr kiln_attr_number(const char *name, kiln_scalar value)
{
    kiln_attr attr;
    memset(&attr, 0, sizeof attr);
    attr.name = name;
    attr.as.number = value;
    return attr;
}

// Also sets a flag, to 0 or 1, and a word option, to a constant such as KILN_BORDER_REFLECT.
static inline kiln_attr kiln_attr_int(const char *name, int64_t value)
{
    return kiln_attr_number(name, kiln_int(value));
}

static inline kiln_attr kiln_attr_real(const char *name, double value)
{
    return kiln_attr_number(name, kiln_real(value));
}

static inline kiln_attr kiln_attr_word(const char *name, const char *word)
{
    kiln_attr attr = kiln_attr_int(name, 0);
    attr.kind = KILN_ATTR_WORD;
    attr.as.word = word;
    return attr;
}

static inline kiln_attr kiln_attr_ints(const char *name, const int64_t *values, size_t count)
{
    kiln_attr attr = kiln_attr_int(name, 0);
    attr.kind = KILN_ATTR_INTS;
    attr.count = count;
    attr.as.ints = values;
    return attr;
}

static inline kiln_attr kiln_attr_reals(const char *name, const double *values, size_t count)
{
    kiln_attr attr = kiln_attr_int(name, 0);
    attr.kind = KILN_ATTR_REALS;
    attr.count = count;
    attr.as.reals = values;
    return attr;
}

// Give options by name in `attrs`. Some also have a field here, which says the same thing; set one
// or the other. A field for an option that the op does not take must keep its default.
typedef struct kiln_op {
    size_t size;
    const char *name;
    uint32_t flags; // kiln_op_flag values, or-ed.

    // For inference, where KILN_NO_TYPE means the op's default. In a call that is given its output,
    // it must be KILN_NO_TYPE or that output's type.
    kiln_type output_type;

    // Reductions, reverse, softmax, and permute's order. Negative axes count from the end.
    const int32_t *axes;
    size_t axis_count;

    // mul
    kiln_ratio scale;
    kiln_rounding rounding;
    kiln_overflow overflow;

    // pad and fill_border: the border's width on each side of each axis.
    int64_t before[KILN_MAX_RANK];
    int64_t after[KILN_MAX_RANK];
    kiln_border_mode mode;

    // fill, and a constant border. For a quantised type it is a code.
    kiln_scalar value;

    const kiln_param *params;
    size_t param_count;

    const kiln_attr *attrs;
    size_t attr_count;
} kiln_op;

static inline kiln_op kiln_op_make(const char *name)
{
    kiln_op op;
    memset(&op, 0, sizeof op);
    op.size = sizeof op;
    op.name = name;
    op.scale.numerator = 1;
    op.scale.denominator = 1;
    return op;
}

// Checks the op against its inputs and describes its output, as a dense tensor. A quantised output
// gets the first quantised input's parameters, or else step 1. Needs no device.
KILN_API kiln_status kiln_op_infer(const kiln_bundle *bundle, const kiln_op *op,
                                   const kiln_desc *const *inputs, size_t input_count,
                                   kiln_desc *output, size_t output_size);

// The same, from whichever of the context's bundles serves the op.
KILN_API kiln_status kiln_context_infer(const kiln_context *context, const kiln_op *op,
                                        const kiln_desc *const *inputs, size_t input_count,
                                        kiln_desc *output, size_t output_size);

// `outputs` is an array of exactly as many descriptors as the op has outputs. `output_size` is the
// size of one descriptor.
KILN_API kiln_status kiln_op_infer_multi(const kiln_bundle *bundle, const kiln_op *op,
                                         const kiln_desc *const *inputs, size_t input_count,
                                         kiln_desc *outputs, size_t output_count,
                                         size_t output_size);
KILN_API kiln_status kiln_context_infer_multi(const kiln_context *context, const kiln_op *op,
                                              const kiln_desc *const *inputs, size_t input_count,
                                              kiln_desc *outputs, size_t output_count,
                                              size_t output_size);

// Checks the op against its inputs and a given output. Needs no device.
KILN_API kiln_status kiln_op_validate(const kiln_bundle *bundle, const kiln_op *op,
                                      const kiln_desc *const *inputs, size_t input_count,
                                      const kiln_desc *output);

// Plans the op and queues it once. To repeat a call, keep a plan (kiln/plan.h).
KILN_API kiln_status kiln_run(kiln_queue *queue, const kiln_op *op, kiln_tensor *const *inputs,
                              size_t input_count, kiln_tensor *output);

KILN_API kiln_status kiln_run_multi(kiln_queue *queue, const kiln_op *op,
                                    kiln_tensor *const *inputs, size_t input_count,
                                    kiln_tensor *const *outputs, size_t output_count);

// The common cases of kiln_run.

KILN_API kiln_status kiln_reverse(kiln_queue *queue, kiln_tensor *input, const int32_t *axes,
                                  size_t axis_count, kiln_tensor *output);

KILN_API kiln_status kiln_mul(kiln_queue *queue, kiln_tensor *a, kiln_tensor *b, kiln_ratio scale,
                              kiln_rounding rounding, kiln_overflow overflow, kiln_tensor *output);

KILN_API kiln_status kiln_reduce(kiln_queue *queue, const char *name, kiln_tensor *input,
                                 const int32_t *axes, size_t axis_count, uint32_t flags,
                                 kiln_tensor *output);

// One width on every side of every axis, clipped to the tensor's padding.
KILN_API kiln_status kiln_fill_border(kiln_queue *queue, kiln_tensor *tensor, int64_t width,
                                      kiln_border_mode mode, kiln_scalar value);

#ifdef __cplusplus
}
#endif

#endif
