#include "shape/geometry.h"

#include "base/numbers.h"
#include "base/object.h"

#include <float.h>
#include <inttypes.h>

// Far above any device's memory, and low enough that sums of a few sizes cannot overflow.
static const int64_t max_bytes = INT64_C(1) << 58;

static bool multiply(int64_t a, int64_t b, int64_t *product)
{
    return !__builtin_mul_overflow(a, b, product) && *product <= max_bytes &&
           *product >= -max_bytes;
}

static kiln_status check_fields(const kiln_desc *desc)
{
    if (kiln_type_size(desc->type) == 0) {
        return KILN_INVALID("unknown element type %d", (int)desc->type);
    }
    if (desc->rank < 0 || desc->rank > KILN_MAX_RANK) {
        return KILN_INVALID("the rank is %d; it must be from 0 to %d", desc->rank, KILN_MAX_RANK);
    }
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        if (desc->shape[axis] < 0) {
            return KILN_INVALID("shape %s has a negative extent", KILN_SHAPE(*desc));
        }
        if (desc->pad_before[axis] < 0 || desc->pad_after[axis] < 0) {
            return KILN_INVALID("axis %d has negative padding", axis);
        }
    }
    if (!kiln_type_is_quantised(desc->type)) {
        return KILN_OK;
    }
    if (!(desc->step > 0 && desc->step <= FLT_MAX)) {
        return KILN_INVALID("a quantised tensor needs a finite, positive step, not %g", desc->step);
    }
    if (!kiln_type_holds(desc->type, desc->zero_point)) {
        return KILN_INVALID("the zero point %d is not a code of %s", desc->zero_point,
                            kiln_type_name(desc->type));
    }
    return KILN_OK;
}

// False if a size overflows.
static bool lay_out(const kiln_desc *desc, struct kiln_geometry *geometry)
{
    kiln_layout *layout = &geometry->layout;
    int64_t dense_stride = 1;
    int64_t span = 1;
    bool empty = false;
    geometry->count = 1;
    for (int32_t axis = desc->rank - 1; axis >= 0; axis--) {
        const int64_t before = desc->pad_before[axis];
        if (before > max_bytes || desc->shape[axis] > max_bytes ||
            desc->pad_after[axis] > max_bytes) {
            return false;
        }
        const int64_t padded = before + desc->shape[axis] + desc->pad_after[axis];
        const int64_t stride = desc->strided ? desc->strides[axis] : dense_stride;
        int64_t reach = 0;
        if (!multiply(stride, 1, &reach) || !multiply(stride, kiln_max(padded - 1, 0), &reach) ||
            !multiply(dense_stride, kiln_max(padded, 1), &dense_stride)) {
            return false;
        }
        layout->strides[axis] = stride;
        layout->offset += before * stride - kiln_min(reach, 0);
        span += kiln_abs(reach);
        empty = empty || padded == 0;
        geometry->count *= desc->shape[axis];
    }
    int64_t bytes = 0;
    const bool fits = multiply(span, geometry->element_size, &bytes);
    layout->bytes = empty ? 0 : (uint64_t)bytes;
    layout->offset = empty ? 0 : layout->offset;
    return fits;
}

_Static_assert(sizeof(kiln_desc) == KILN_SIZE_THROUGH(kiln_desc, strides),
               "kiln_geometry_from must clear the fields that an older caller lacks");

// All but the geometry's own descriptor.
static kiln_status measure(const kiln_desc *desc, struct kiln_geometry *geometry)
{
    KILN_TRY(check_fields(desc));
    geometry->layout = (kiln_layout){0};
    geometry->element_size = (int64_t)kiln_type_size(desc->type);
    return lay_out(desc, geometry)
               ? KILN_OK
               : KILN_INVALID("the size of a tensor of shape %s overflows; the limit is 2^58 bytes",
                              KILN_SHAPE(*desc));
}

kiln_status kiln_geometry_from(const kiln_desc *desc, struct kiln_geometry *geometry)
{
    KILN_TRY(kiln_read_struct(&geometry->desc, sizeof geometry->desc, desc,
                              KILN_SIZE_THROUGH(kiln_desc, strides), "kiln_desc"));
    return measure(desc, geometry);
}

kiln_status kiln_desc_make_dense(kiln_desc *desc)
{
    struct kiln_geometry geometry;
    desc->strided = 0;
    KILN_TRY(measure(desc, &geometry));
    desc->strided = 1;
    for (int32_t axis = 0; axis < KILN_MAX_RANK; axis++) {
        desc->shape[axis] = axis < desc->rank ? desc->shape[axis] : 0;
        desc->strides[axis] = geometry.layout.strides[axis];
    }
    return KILN_OK;
}

kiln_status kiln_desc_give(const kiln_desc *ours, kiln_desc *theirs, size_t their_size)
{
    KILN_TRY(kiln_write_struct(theirs, their_size, ours, sizeof *ours,
                               KILN_SIZE_THROUGH(kiln_desc, strides)));
    theirs->size = their_size < sizeof *ours ? their_size : sizeof *ours;
    return KILN_OK;
}

bool kiln_geometry_same_places(const struct kiln_geometry *a, const struct kiln_geometry *b)
{
    bool same = a->element_size == b->element_size && a->desc.rank == b->desc.rank;
    for (int32_t axis = 0; same && axis < a->desc.rank; axis++) {
        same = a->desc.shape[axis] == b->desc.shape[axis] &&
               (a->layout.strides[axis] == b->layout.strides[axis] || a->desc.shape[axis] == 1);
    }
    return same;
}

bool kiln_geometry_is_dense(const struct kiln_geometry *geometry)
{
    int64_t stride = 1;
    for (int32_t axis = geometry->desc.rank - 1; geometry->count > 0 && axis >= 0; axis--) {
        if (geometry->desc.shape[axis] > 1 && geometry->layout.strides[axis] != stride) {
            return false;
        }
        stride *= geometry->desc.shape[axis];
    }
    return true;
}

kiln_status kiln_axis_resolve(int64_t axis, int32_t rank, int32_t *resolved)
{
    if (axis < -rank || axis >= rank) {
        return KILN_INVALID("axis %" PRId64 " is out of range for rank %d", axis, rank);
    }
    *resolved = (int32_t)(axis < 0 ? axis + rank : axis);
    return KILN_OK;
}

kiln_status kiln_order_resolve(const int32_t *order, int32_t rank, int32_t *resolved)
{
    uint32_t seen = 0;
    for (int32_t at = 0; at < rank; at++) {
        KILN_TRY(kiln_check_pointer(order, "the order of axes"));
        KILN_TRY(kiln_axis_resolve(order[at], rank, &resolved[at]));
        if (seen >> resolved[at] & 1) {
            return KILN_INVALID("axis %d is repeated", resolved[at]);
        }
        seen |= 1U << resolved[at];
    }
    return KILN_OK;
}

struct kiln_phrase kiln_format_list(const int64_t *values, int32_t count)
{
    struct kiln_phrase phrase;
    struct kiln_text text = {phrase.text, sizeof phrase.text, 0};
    kiln_text_add(&text, "[");
    for (int32_t at = 0; at < count; at++) {
        kiln_text_add(&text, "%s%" PRId64, at ? ", " : "", values[at]);
    }
    kiln_text_add(&text, "]");
    return phrase;
}
