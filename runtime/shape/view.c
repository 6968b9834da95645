#include "shape/view.h"

#include "base/object.h"

#include <inttypes.h>

void kiln_view_of(const struct kiln_geometry *geometry, struct kiln_view *view)
{
    const kiln_desc *from = &geometry->desc;
    kiln_desc *desc = &view->desc;
    memset(view, 0, sizeof *view);
    desc->size = sizeof *desc;
    desc->type = from->type;
    desc->rank = from->rank;
    desc->step = from->step;
    desc->zero_point = from->zero_point;
    desc->strided = 1;
    for (int32_t axis = 0; axis < from->rank; axis++) {
        desc->shape[axis] = from->shape[axis];
        desc->strides[axis] = geometry->layout.strides[axis];
    }
}

kiln_status kiln_view_slice(struct kiln_view *view, int64_t axis, int64_t start, int64_t count,
                            int64_t step)
{
    int32_t along = 0;
    KILN_TRY(kiln_axis_resolve(axis, view->desc.rank, &along));
    const int64_t extent = view->desc.shape[along];
    start += start < 0 && start >= -extent ? extent : 0;
    int64_t last = start;
    const bool overflows = count > 0 && (__builtin_mul_overflow(count - 1, step, &last) ||
                                         __builtin_add_overflow(last, start, &last));
    if (count < 0 || step == 0 || overflows || start < 0 || start > extent ||
        (count > 0 && (start == extent || last < 0 || last >= extent))) {
        return KILN_INVALID("%" PRId64 " indices from %" PRId64 " in steps of %" PRId64
                            " do not lie in axis %d, whose extent is %" PRId64,
                            count, start, step, along, extent);
    }
    view->offset += start * view->desc.strides[along];
    view->desc.shape[along] = count;
    view->desc.strides[along] *= count > 1 ? step : 1;
    return KILN_OK;
}

kiln_status kiln_view_transpose(struct kiln_view *view, const int32_t *order)
{
    const kiln_desc from = view->desc;
    int32_t resolved[KILN_MAX_RANK] = {0};
    KILN_TRY(kiln_order_resolve(order, from.rank, resolved));
    for (int32_t axis = 0; axis < from.rank; axis++) {
        view->desc.shape[axis] = from.shape[resolved[axis]];
        view->desc.strides[axis] = from.strides[resolved[axis]];
    }
    return KILN_OK;
}

// The view's type and quantisation with another shape, and strides of zero.
static kiln_status with_shape(const kiln_desc *from, int64_t rank, const int64_t *shape,
                              kiln_desc *desc)
{
    if (rank < 0 || rank > KILN_MAX_RANK) {
        return KILN_INVALID("the rank is %" PRId64 "; it must be from 0 to %d", rank,
                            KILN_MAX_RANK);
    }
    KILN_TRY(rank > 0 ? kiln_check_pointer(shape, "the shape") : KILN_OK);
    *desc = kiln_desc_make(from->type, (int32_t)rank, shape);
    desc->step = from->step;
    desc->zero_point = from->zero_point;
    desc->strided = 1;
    return KILN_OK;
}

static int64_t count_of(const kiln_desc *desc)
{
    int64_t count = 1;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        count *= desc->shape[axis];
    }
    return count;
}

// Fills in the extent that was given as -1, if there is one.
static kiln_status complete_shape(const kiln_desc *from, kiln_desc *to)
{
    const int64_t count = count_of(from);
    int64_t *open = NULL;
    int64_t known = 1;
    bool fits = true;
    for (int64_t *extent = to->shape; extent < to->shape + to->rank; extent++) {
        if (*extent == -1 && !open) {
            open = extent;
        } else {
            fits = fits && *extent >= 0 && !__builtin_mul_overflow(known, *extent, &known);
        }
    }
    if (!fits || (open ? known == 0 || count % known != 0 : known != count)) {
        return KILN_INVALID("shape %s has %" PRId64 " elements, so it cannot become %s",
                            KILN_SHAPE(*from), count, KILN_SHAPE(*to));
    }
    if (open) {
        *open = count / known;
    }
    return KILN_OK;
}

// The old axes form spans of evenly spaced elements, and each new axis must lie within one span.
static bool find_strides(const kiln_desc *from, kiln_desc *to)
{
    int32_t source = from->rank;
    int64_t stride = 1;
    int64_t left = 1; // Of the current span, in steps of `stride`.
    for (int32_t axis = to->rank - 1; axis >= 0; axis--) {
        while (left % to->shape[axis] != 0) {
            source--;
            if (left == 1) {
                stride = from->strides[source];
            } else if (from->shape[source] > 1 && from->strides[source] != stride * left) {
                return false;
            }
            left *= from->shape[source];
        }
        to->strides[axis] = stride;
        stride *= to->shape[axis];
        left /= to->shape[axis];
    }
    return true;
}

kiln_status kiln_view_reshape(struct kiln_view *view, int64_t rank, const int64_t *shape)
{
    const kiln_desc *from = &view->desc;
    kiln_desc to;
    KILN_TRY(with_shape(from, rank, shape, &to));
    KILN_TRY(complete_shape(from, &to));
    if (count_of(from) > 0 && !find_strides(from, &to)) {
        return KILN_FAIL(KILN_UNSUPPORTED,
                         "reshaping %s with strides %s to %s needs a copy; copy it into a dense "
                         "tensor first",
                         KILN_SHAPE(*from), kiln_format_list(from->strides, from->rank).text,
                         KILN_SHAPE(to));
    }
    view->desc = to;
    return KILN_OK;
}

kiln_status kiln_view_broadcast(struct kiln_view *view, int64_t rank, const int64_t *shape)
{
    const kiln_desc *from = &view->desc;
    kiln_desc to;
    KILN_TRY(with_shape(from, rank, shape, &to));
    const int32_t added = to.rank - from->rank;
    for (int32_t axis = 0; axis < from->rank; axis++) {
        if (added < 0 || (from->shape[axis] != 1 && from->shape[axis] != to.shape[added + axis])) {
            return KILN_INVALID("shape %s does not broadcast to %s", KILN_SHAPE(*from),
                                KILN_SHAPE(to));
        }
        to.strides[added + axis] = from->shape[axis] == 1 ? 0 : from->strides[axis];
    }
    view->desc = to;
    return KILN_OK;
}

kiln_status kiln_view_windows(struct kiln_view *view, int64_t axis, int64_t size, int64_t step)
{
    kiln_desc *desc = &view->desc;
    int32_t along = 0;
    KILN_TRY(kiln_axis_resolve(axis, desc->rank, &along));
    if (size < 1 || step < 1 || size > desc->shape[along]) {
        return KILN_INVALID("windows of %" PRId64 " in steps of %" PRId64
                            " do not fit axis %d, whose extent is %" PRId64,
                            size, step, along, desc->shape[along]);
    }
    if (desc->rank == KILN_MAX_RANK) {
        return KILN_INVALID("windows add an axis, and the limit is %d axes", KILN_MAX_RANK);
    }
    desc->shape[desc->rank] = size;
    desc->strides[desc->rank++] = desc->strides[along];
    desc->shape[along] = (desc->shape[along] - size) / step + 1;
    desc->strides[along] *= desc->shape[along] > 1 ? step : 1;
    return KILN_OK;
}
