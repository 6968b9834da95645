// The index space of a call: its axes, innermost first, with each operand's stride along them.
// Planners simplify it, cut it into boxes that a launch can index, and encode it as walks.
#ifndef KILN_SHAPE_SPACE_H
#define KILN_SHAPE_SPACE_H

#include "base/numbers.h"
#include "op/call.h"

enum kiln_role {
    KILN_KEPT,
    KILN_REDUCED,
    KILN_FIXED, // Its coordinate matters, so it is never dropped or merged.
};

struct kiln_axis {
    int64_t extent;
    int64_t stride[KILN_MAX_OPERANDS];
    enum kiln_role role;
    int64_t origin; // Of this box. On a fixed axis it counts from the input's first index.
    int64_t source; // On a fixed axis, the input's extent.
};

struct kiln_space {
    int rank;
    int operands;
    int64_t base[KILN_MAX_OPERANDS];
    struct kiln_axis axis[KILN_MAX_RANK + 1];
};

// The call's broadcast shape, with the strides of operands `first` to `last`.
struct kiln_space kiln_space_of(const struct kiln_call *call, int first, int last);

int64_t kiln_space_count(const struct kiln_space *space);

// The distance between an operand's lowest and highest elements.
int64_t kiln_space_span(const struct kiln_space *space, int operand);

// The offset of an operand's lowest element from its first: 0 or less.
int64_t kiln_space_lowest(const struct kiln_space *space, int operand);

bool kiln_space_is_dense(const struct kiln_space *space, int operand);

// Walks an axis the other way. The elements that belong together stay together.
void kiln_space_flip(struct kiln_space *space, int axis);

// Orders the axes by the size of an operand's strides.
void kiln_space_sort(struct kiln_space *space, int operand);

// Drops axes of extent 1 and merges those that every operand crosses evenly. One axis always stays.
void kiln_space_simplify(struct kiln_space *space);

void kiln_space_remove(struct kiln_space *space, int axis);

// Narrows an axis to `extent` indices from `first`.
void kiln_space_narrow(struct kiln_space *space, int axis, int64_t first, int64_t extent);

// The axes that have one role, simplified. Only the kept ones take the bases.
struct kiln_space kiln_space_part(const struct kiln_space *space, enum kiln_role role);

typedef kiln_status (*kiln_box_visitor)(void *user, const struct kiln_space *box);

// Visits boxes of at most `limit` elements, in row-major order. With `narrow_offsets`, each
// operand's offsets within a box fit 32 bits too.
kiln_status kiln_space_each_box(const struct kiln_space *space, int64_t limit, bool narrow_offsets,
                                kiln_box_visitor visit, void *user);

kiln_divisor kiln_divisor_of(int64_t divisor);

// Fills a walk's periods and deltas from the front of the arrays, or from the back.
void kiln_space_encode(const struct kiln_space *space, bool from_back, kiln_divisor *period,
                       kiln_operand *operands);

#endif
