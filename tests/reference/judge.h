// What the parts of the reference share.
#ifndef REFERENCE_JUDGE_H
#define REFERENCE_JUDGE_H

#include "reference/reference.h"

// A result before it is converted to the output's type. An infinite error allows anything, unless
// the value is infinite too.
typedef struct estimate {
    number value;
    number error;
    bool signed_zero; // The sign of a zero matters.
    bool exact_code;  // A quantised result may not be one code off.
} estimate;

// Converts the estimate as `cast` does, and compares it with one element of the output.
bool judge_element(trial *self, int64_t position, estimate expected);

// Compares one element of the output with these bits.
bool judge_bits(trial *self, int64_t position, const void *expected);

int32_t from_start(int32_t axis, int32_t rank);

// The output's shape for an op that only broadcasts.
kiln_desc broadcast_output(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count);

kiln_desc broadcast_shape(const kiln_desc *const *inputs, size_t input_count);

// The broadcast shape of the trial's inputs.
kiln_desc trial_shape(const trial *self);

#endif
