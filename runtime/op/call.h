// One use of an op, checked against its operands. Nothing here needs a device.
#ifndef KILN_OP_CALL_H
#define KILN_OP_CALL_H

#include "bundle/bundle.h"
#include "plan/kernel_args.h"
#include "shape/geometry.h"

#include <kiln/op.h>

enum { KILN_MAX_OPERANDS = KILN_MAX_INPUTS + 1 };

struct kiln_call {
    kiln_op op;
    size_t input_count;
    struct kiln_geometry operands[KILN_MAX_OPERANDS]; // The output, then the inputs.
    bool has_output;

    // From here on, filled by kiln_call_resolve.
    const struct kiln_op_record *record;
    const struct kiln_signature *signature;
    int32_t rank; // Of the shape that the inputs broadcast to.
    int64_t shape[KILN_MAX_RANK];
    uint32_t axes; // Bit k: axis k is reduced, reversed, or normalised.
    int32_t order[KILN_MAX_RANK];
    kiln_scale scale;
    uint64_t value;
    uint64_t params[KILN_MAX_PARAMS];
    uint32_t unset_params; // Bit k: parameter k has neither a value nor a default.
};

// `output` may be null, and is then inferred by kiln_call_resolve.
kiln_status kiln_call_read(struct kiln_call *call, const kiln_op *op,
                           const kiln_desc *const *inputs, size_t input_count,
                           const kiln_desc *output);

kiln_status kiln_call_resolve(struct kiln_call *call, const kiln_bundle *bundle);

// The parts of kiln_call_resolve.
kiln_status kiln_call_find_signature(struct kiln_call *call, const kiln_bundle *bundle);
kiln_status kiln_call_check_options(const struct kiln_call *call);
kiln_status kiln_call_shape_output(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_call_prepare_scale(struct kiln_call *call);

// Sets one of a signature's parameters, and clears its bit in `unset`.
kiln_status kiln_param_set(const struct kiln_catalog *catalog,
                           const struct kiln_signature *signature, kiln_param param,
                           uint64_t *values, uint32_t *unset);

#endif
