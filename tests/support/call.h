// A description of one call: the op, and each operand's layout, memory and data.
#ifndef SUPPORT_CALL_H
#define SUPPORT_CALL_H

#include "reference/reference.h"
#include "support/fixture.h"

typedef enum memory_kind {
    MEMORY_VIEW,    // Between guard bytes, in a larger tensor.
    MEMORY_OWNED,   // Exactly its size, so that a strict driver sees any read beyond it.
    MEMORY_IMPORTED // Between guard bytes, in host memory.
} memory_kind;

typedef enum data_kind {
    DATA_BITS,     // Any bits.
    DATA_SPECIAL,  // Ends of ranges, ties, infinities and NaN, among modest values.
    DATA_MODEST,   // Floats whose sums cannot overflow, and any integers.
    DATA_POSITIVE, // The same, so that errors in a sum cannot cancel.
    DATA_SPOILED,  // Modest, with rare infinities and NaN.
    DATA_TIES,     // A few small values, and rare ones that beat them.
    DATA_FACTORS,  // A product that neither vanishes nor overflows in any order.
    DATA_ZEROS,    // Rarely anything else.
    DATA_NONZERO,  // Rarely zero.
    DATA_LOGITS    // Modest around a large centre, with some -infinity.
} data_kind;

// Stored values, repeated to fill an operand. A complex element takes two.
typedef struct value_list {
    const number *items;
    size_t count;
} value_list;

#define VALUES(...) ((value_list){LIST(number, __VA_ARGS__), LIST_COUNT(number, __VA_ARGS__)})

typedef struct operand {
    kiln_desc desc;
    memory_kind memory;
    int64_t misalignment; // Elements from an aligned address to the storage.
    data_kind data;
    int64_t rarity;    // One element in this many is a rare one.
    value_list values; // If given: an input's data, or what an output must hold.
} operand;

typedef struct call {
    kiln_op op; // Its lists are the two below: pass on call_op's copy.
    int32_t axes[2 * KILN_MAX_RANK];
    kiln_param params[KILN_MAX_PARAMS];
    operand inputs[KILN_MAX_INPUTS];
    size_t input_count;
    operand output;
    const operand *overwritten; // The input that is also the output, or null.
} call;

call call_make(const char *name);
operand *call_input(call *self, kiln_desc desc);
void call_axis(call *self, int32_t axis);
void call_param(call *self, const char *name, kiln_scalar value);

operand *call_values(call *self, kiln_desc desc, value_list values);

// An input of one axis that holds these values.
operand *call_vector(call *self, kiln_type type, value_list values);

// Makes the output dense, in the shape that the inputs and options so far give.
operand *call_output(call *self, kiln_type type);

kiln_op call_op(const call *self);
void call_input_descs(const call *self, const kiln_desc **descs);

// Enough to repeat the call by hand. Valid until the next use.
const char *call_text(const call *self);

kiln_desc quantised(kiln_desc desc, float step, int32_t zero_point);

#endif
