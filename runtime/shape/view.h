// Other ways to index the same elements. Tensors and pipelines share these rules.
#ifndef KILN_SHAPE_VIEW_H
#define KILN_SHAPE_VIEW_H

#include "shape/geometry.h"

// Each function below changes a view in place, and reaches no element that it did not have.
struct kiln_view {
    kiln_desc desc; // With explicit strides, and no padding.
    int64_t offset; // Of its first element, from that of the tensor that it was made from.
};

void kiln_view_of(const struct kiln_geometry *geometry, struct kiln_view *view);

kiln_status kiln_view_slice(struct kiln_view *view, int64_t axis, int64_t start, int64_t count,
                            int64_t step);

kiln_status kiln_view_transpose(struct kiln_view *view, const int32_t *order);

// One extent may be -1. KILN_UNSUPPORTED means that the shape fits, but only a copy can have it.
kiln_status kiln_view_reshape(struct kiln_view *view, int64_t rank, const int64_t *shape);

kiln_status kiln_view_broadcast(struct kiln_view *view, int64_t rank, const int64_t *shape);

kiln_status kiln_view_windows(struct kiln_view *view, int64_t axis, int64_t size, int64_t step);

#endif
