// The rules of docs/ops.md in plain C, sharing no code with the library. Many rules allow a range
// of results, so the reference judges an output instead of producing one.
#ifndef REFERENCE_REFERENCE_H
#define REFERENCE_REFERENCE_H

#include "reference/array.h"

#include <kiln/op.h>

// One finished op. For fill_border, the input is the data and the output includes the border.
typedef struct trial {
    kiln_op op;
    const array *inputs;
    size_t input_count;
    const array *output;
    bool exact_division; // The device rounds f32 division and square roots correctly.
    char complaint[256];
} trial;

bool op_is(const kiln_op *op, const char *name);

// Bit k is set if the op names axis k.
unsigned axis_mask(const kiln_op *op, int32_t rank);

// The dense output of an op that has inputs.
kiln_desc reference_output(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count,
                           kiln_type type);

// If it gives false, `complaint` describes the first wrong element.
bool reference_accepts(trial *self);

#endif
