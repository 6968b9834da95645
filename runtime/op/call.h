// One use of an op, checked against its operands. Nothing here needs a device.
#ifndef KILN_OP_CALL_H
#define KILN_OP_CALL_H

#include "bundle/bundle.h"
#include "op/params.h"
#include "op/rules.h"
#include "shape/geometry.h"
#include "shape/space.h"

struct kiln_call {
    kiln_op op;
    size_t input_count;
    struct kiln_geometry operands[KILN_MAX_OPERANDS]; // The output, then the inputs.
    bool has_output;
    bool is_node; // Of a pipeline.

    // Found in a bundle.
    const struct kiln_op_record *record;
    const struct kiln_op_rules *rules;
    const struct kiln_signature *signature;

    union kiln_option_value options[KILN_MAX_OPTIONS]; // One for each row of rules->options.
    struct kiln_param_value params[KILN_MAX_PARAMS];
    size_t param_count;

    // Set by the shape rule: the index space that the op works over, and the axes that it acts
    // along.
    int32_t rank;
    int64_t shape[KILN_MAX_RANK];
    uint32_t axes; // Bit k is axis k.
};

struct kiln_held_value {
    uint32_t value;
    const kiln_desc *desc;
};

struct kiln_read_size {
    int64_t row;
    int64_t value;
};

// What the earlier segments of one run of a pipeline have left.
struct kiln_progress {
    const struct kiln_pipeline_record *pipeline;
    struct kiln_held_value *held;
    size_t held_count;
    struct kiln_read_size *reads;
    size_t read_count;
};

// What a caller asks for, before it is known to be an op or a pipeline.
struct kiln_request {
    kiln_op op;
    const kiln_desc *const *inputs;
    size_t input_count;
    const kiln_desc *const *outputs; // Null if they are to be inferred.
    size_t output_count;

    // If not 0, each of a pipeline's caches has room and strides for this many positions, and its
    // output is the same memory.
    int64_t capacity;
    bool is_for_any_length; // The caches and the mask stand for any that fit the capacity.

    const struct kiln_progress *progress; // If set, it asks for that pipeline's next segment.
};

// kiln_op_read gives it its op.
static inline struct kiln_request kiln_request_of(const kiln_desc *const *inputs,
                                                  size_t input_count,
                                                  const kiln_desc *const *outputs,
                                                  size_t output_count)
{
    return (struct kiln_request){.inputs = inputs,
                                 .input_count = input_count,
                                 .outputs = outputs,
                                 .output_count = output_count};
}

// Copies a caller's op.
kiln_status kiln_op_read(const kiln_op *theirs, kiln_op *ours);

kiln_status kiln_call_from(struct kiln_call *call, const struct kiln_request *request);

// `output` may be null, and is then inferred by kiln_call_check.
kiln_status kiln_call_read(struct kiln_call *call, const kiln_op *op,
                           const kiln_desc *const *inputs, size_t input_count,
                           const kiln_desc *output);

// Finds the signature, and checks the options and operands. The record and rules must be set.
kiln_status kiln_call_check(struct kiln_call *call, const kiln_bundle *bundle);

// Whether its output has the input's type and bits. A fused op computes even where its rules move.
static inline bool kiln_call_copies_bits(const struct kiln_call *call)
{
    return call->rules->copies_bits && !kiln_op_is_fused(call->record);
}

// Whether its kernels do f64 arithmetic.
bool kiln_call_needs_f64(const struct kiln_call *call);

#endif
