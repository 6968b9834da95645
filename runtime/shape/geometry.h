// A checked descriptor, and the layout that follows from it.
#ifndef KILN_SHAPE_GEOMETRY_H
#define KILN_SHAPE_GEOMETRY_H

#include "base/text.h"
#include "shape/type.h"

#include <kiln/tensor.h>

#include <string.h>

struct kiln_geometry {
    kiln_desc desc;
    kiln_layout layout;
    int64_t count;
    int64_t element_size;
};

kiln_status kiln_geometry_from(const kiln_desc *desc, struct kiln_geometry *geometry);

// Checks one of our own descriptors, which has no padding, and gives it row-major strides.
kiln_status kiln_desc_make_dense(kiln_desc *desc);

kiln_status kiln_desc_give(const kiln_desc *ours, kiln_desc *theirs, size_t their_size);

// Whether both place the same elements at the same offsets from their first.
bool kiln_geometry_same_places(const struct kiln_geometry *a, const struct kiln_geometry *b);

// Whether the elements are in row-major order with no gaps.
bool kiln_geometry_is_dense(const struct kiln_geometry *geometry);

// Turns an axis that may count from the end into one that does not.
kiln_status kiln_axis_resolve(int64_t axis, int32_t rank, int32_t *resolved);

// Resolves a list that must name each axis once.
kiln_status kiln_order_resolve(const int32_t *order, int32_t rank, int32_t *resolved);

// Such as "[2, 3]".
struct kiln_phrase kiln_format_list(const int64_t *values, int32_t count);
#define KILN_SHAPE(desc) kiln_format_list((desc).shape, (desc).rank).text

static inline bool kiln_same_shape(const kiln_desc *a, const kiln_desc *b)
{
    return a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

#endif
