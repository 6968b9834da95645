// The index space of a call: its axes, innermost first, with each operand's stride along them.
// Planners simplify it, cut it into boxes (boxes.h), and encode those for kernels (encode.h).
#ifndef KILN_SHAPE_SPACE_H
#define KILN_SHAPE_SPACE_H

#include "base/numbers.h"

#include <kiln/op.h>
#include <stdbool.h>

enum { KILN_MAX_OPERANDS = KILN_MAX_INPUTS + 1 };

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

// The distance between an operand's first and last elements along an axis.
int64_t kiln_axis_reach(const struct kiln_axis *axis, int operand);

int64_t kiln_space_count(const struct kiln_space *space);

// The elements in the innermost `axes` axes.
int64_t kiln_space_inner_count(const struct kiln_space *space, int axes);

// The distance between an operand's lowest and highest elements.
int64_t kiln_space_span(const struct kiln_space *space, int operand);

// The offset of an operand's lowest element from its first: 0 or less.
int64_t kiln_space_lowest(const struct kiln_space *space, int operand);

bool kiln_space_is_dense(const struct kiln_space *space, int operand);

// An operand's elements, without its repeats along the axes that it is broadcast over.
int64_t kiln_space_distinct(const struct kiln_space *space, int operand);

// Walks an axis the other way. The elements that belong together stay together.
void kiln_space_flip(struct kiln_space *space, int axis);

// Orders the axes by the size of an operand's strides.
void kiln_space_sort(struct kiln_space *space, int operand);

// Drops axes of extent 1 and merges those that every operand crosses evenly. One axis always stays.
void kiln_space_simplify(struct kiln_space *space);

void kiln_space_remove(struct kiln_space *space, int axis);

// Narrows an axis to `extent` indices from `first`.
void kiln_space_narrow(struct kiln_space *space, int axis, int64_t first, int64_t extent);

// Makes an axis fixed, and lets it run from `before` indices ahead of the data to `after` past it.
void kiln_space_extend(struct kiln_space *space, int axis, int64_t before, int64_t after);

// The axes that have one role, simplified. Only the kept ones take the bases.
struct kiln_space kiln_space_part(const struct kiln_space *space, enum kiln_role role);

#endif
