// Tensors over another tensor's memory.
#include "shape/view.h"
#include "tensor/tensor.h"

#include <inttypes.h>

kiln_status kiln_tensor_view(kiln_tensor *parent, const kiln_desc *desc, int64_t offset,
                             kiln_tensor **view)
{
    struct kiln_geometry geometry;
    KILN_BEGIN_CREATE(view);
    KILN_TRY(kiln_tensor_check_memory(parent));
    KILN_TRY(kiln_geometry_from(desc, &geometry));
    const int64_t room = (int64_t)parent->geometry.layout.bytes;
    int64_t start = parent->start;
    if (geometry.layout.bytes > 0) {
        const bool near = offset >= -room && offset <= room;
        start = near ? kiln_tensor_origin(parent) +
                           (offset - geometry.layout.offset) * geometry.element_size
                     : -1;
        if (start < parent->start ||
            start + (int64_t)geometry.layout.bytes > parent->start + room) {
            return KILN_INVALID("a view of shape %s at offset %" PRId64
                                " reaches outside its parent's %" PRId64 " bytes",
                                KILN_SHAPE(geometry.desc), offset, room);
        }
        if (start % geometry.element_size != 0 ||
            parent->memory->address % (uint64_t)geometry.element_size != 0) {
            return KILN_INVALID("the view is not aligned to its elements' size");
        }
    }
    KILN_TRY(kiln_tensor_declare(parent->context, desc, view));
    kiln_retain(parent->memory);
    (*view)->memory = parent->memory;
    (*view)->start = start;
    return KILN_OK;
}

static kiln_status begin(const kiln_tensor *parent, kiln_tensor **result, struct kiln_view *view)
{
    KILN_BEGIN_CREATE(result);
    KILN_TRY(kiln_tensor_check_memory(parent));
    kiln_view_of(&parent->geometry, view);
    return KILN_OK;
}

kiln_status kiln_tensor_slice(kiln_tensor *parent, int32_t axis, int64_t start, int64_t count,
                              int64_t step, kiln_tensor **view)
{
    struct kiln_view made;
    KILN_TRY(begin(parent, view, &made));
    KILN_TRY(kiln_view_slice(&made, axis, start, count, step));
    return kiln_tensor_view(parent, &made.desc, made.offset, view);
}

kiln_status kiln_tensor_transpose(kiln_tensor *parent, const int32_t *order, kiln_tensor **view)
{
    struct kiln_view made;
    KILN_TRY(begin(parent, view, &made));
    KILN_TRY(kiln_view_transpose(&made, order));
    return kiln_tensor_view(parent, &made.desc, made.offset, view);
}

kiln_status kiln_tensor_reshape(kiln_tensor *parent, int32_t rank, const int64_t *shape,
                                kiln_tensor **view)
{
    struct kiln_view made;
    KILN_TRY(begin(parent, view, &made));
    KILN_TRY(kiln_view_reshape(&made, rank, shape));
    return kiln_tensor_view(parent, &made.desc, made.offset, view);
}

kiln_status kiln_tensor_broadcast(kiln_tensor *parent, int32_t rank, const int64_t *shape,
                                  kiln_tensor **view)
{
    struct kiln_view made;
    KILN_TRY(begin(parent, view, &made));
    KILN_TRY(kiln_view_broadcast(&made, rank, shape));
    return kiln_tensor_view(parent, &made.desc, made.offset, view);
}

kiln_status kiln_tensor_windows(kiln_tensor *parent, int32_t axis, int64_t size, int64_t step,
                                kiln_tensor **view)
{
    struct kiln_view made;
    KILN_TRY(begin(parent, view, &made));
    KILN_TRY(kiln_view_windows(&made, axis, size, step));
    return kiln_tensor_view(parent, &made.desc, made.offset, view);
}
