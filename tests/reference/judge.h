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

bool judge_map(trial *self);
bool judge_reduce(trial *self);
bool judge_softmax(trial *self);
bool judge_move(trial *self);
bool judge_pad(trial *self);

// One product. The positions are in the two inputs and the output.
bool judge_product(trial *self, int64_t a, int64_t b, int64_t position);

// The axis of the input that becomes `axis` of permute's output.
int32_t permuted_axis(const kiln_op *op, int32_t rank, int32_t axis);

kiln_desc broadcast_shape(const kiln_desc *const *inputs, size_t input_count);

// The broadcast shape of the trial's inputs.
kiln_desc trial_shape(const trial *self);

#endif
