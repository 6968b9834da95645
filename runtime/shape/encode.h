// Turns a box of an index space into what kernels take.
#ifndef KILN_SHAPE_ENCODE_H
#define KILN_SHAPE_ENCODE_H

#include "shape/space.h"
#include "shape/walk.h"

kiln_divisor kiln_divisor_of(int64_t divisor);

// Fills periods and deltas from the front of the arrays or from the back, so two walks can share
// them.
void kiln_space_encode(const struct kiln_space *space, bool from_back, kiln_divisor *period,
                       kiln_operand *operands);

// The space as one walk. Periods past its rank are its count, so a kernel may divide by any of
// them.
kiln_walk kiln_space_walk(const struct kiln_space *space, kiln_operand *operands);

// The arrays of a job whose kernel needs coordinates.
struct kiln_box_fields {
    int64_t *origin;
    int64_t *extent;
    kiln_divisor *by_size;
    uint32_t *size;
};

#define KILN_BOX_FIELDS(job)                                                                       \
    ((struct kiln_box_fields){(job).origin, (job).extent, (job).by_size, (job).size})

// Describes a box of `whole` to such a kernel. The two operands' deltas are then plain strides.
void kiln_space_encode_box(const struct kiln_space *whole, const struct kiln_space *box,
                           struct kiln_box_fields job, kiln_operand *operands);

#endif
