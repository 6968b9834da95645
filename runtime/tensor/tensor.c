#include "tensor/tensor.h"

#include "base/numbers.h"

kiln_status kiln_tensor_declare(kiln_context *context, const kiln_desc *desc, kiln_tensor **tensor)
{
    struct kiln_geometry geometry;
    KILN_BEGIN_CREATE(tensor);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_geometry_from(desc, &geometry));
    *tensor = kiln_object_new(KILN_KIND_TENSOR, sizeof **tensor);
    if (!*tensor) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    (*tensor)->context = context;
    (*tensor)->geometry = geometry;
    return KILN_OK;
}

kiln_status kiln_tensor_create(kiln_context *context, const kiln_desc *desc, kiln_tensor **tensor)
{
    KILN_TRY(kiln_tensor_declare(context, desc, tensor));
    const kiln_status status = kiln_tensor_allocate(*tensor);
    if (status != KILN_OK) {
        kiln_tensor_destroy(*tensor);
        *tensor = NULL;
    }
    return status;
}

kiln_status kiln_tensor_extend_padding(kiln_tensor *tensor, const int64_t *before,
                                       const int64_t *after)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    KILN_TRY(kiln_check_pointer(before, "the padding before"));
    KILN_TRY(kiln_check_pointer(after, "the padding after"));
    kiln_desc desc = tensor->geometry.desc;
    if (tensor->memory || desc.strided) {
        return KILN_FAIL(KILN_INVALID_STATE, "the padding is fixed, because the tensor has %s",
                         tensor->memory ? "memory already" : "strides of its own");
    }
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        if (before[axis] < 0 || after[axis] < 0) {
            return KILN_INVALID("axis %d has negative padding", axis);
        }
        desc.pad_before[axis] = kiln_max(desc.pad_before[axis], before[axis]);
        desc.pad_after[axis] = kiln_max(desc.pad_after[axis], after[axis]);
    }
    struct kiln_geometry geometry;
    KILN_TRY(kiln_geometry_from(&desc, &geometry));
    tensor->geometry = geometry;
    return KILN_OK;
}

kiln_status kiln_tensor_destroy(kiln_tensor *tensor)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    if (tensor->mapped_for) {
        kiln_tensor_unmap(tensor, tensor->context->default_queue);
    }
    if (tensor->memory) {
        kiln_memory_release(tensor->memory, tensor->context);
    }
    kiln_context_release(tensor->context);
    kiln_object_free(tensor);
    return KILN_OK;
}

kiln_status kiln_tensor_get_desc(const kiln_tensor *tensor, kiln_desc *desc, size_t desc_size)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    return kiln_desc_give(&tensor->geometry.desc, desc, desc_size);
}

kiln_status kiln_tensor_get_layout(const kiln_tensor *tensor, kiln_layout *layout,
                                   size_t layout_size)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    return kiln_write_struct(layout, layout_size, &tensor->geometry.layout, sizeof *layout,
                             KILN_SIZE_THROUGH(kiln_layout, bytes));
}

kiln_status kiln_tensor_get_size(const kiln_tensor *tensor, uint64_t *bytes)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    KILN_TRY(kiln_check_pointer(bytes, "the result pointer"));
    *bytes = tensor->geometry.layout.bytes;
    return KILN_OK;
}

kiln_status kiln_tensor_check_memory(const kiln_tensor *tensor)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    return tensor->memory ? KILN_OK
                          : KILN_FAIL(KILN_INVALID_STATE,
                                      "the tensor has no memory yet; allocate or import it");
}

kiln_status kiln_tensor_get_cl(const kiln_tensor *tensor, cl_mem *handle, uint64_t *offset)
{
    KILN_TRY(kiln_check_pointer(handle, "the result pointer"));
    KILN_TRY(kiln_check_pointer(offset, "the result pointer"));
    KILN_TRY(kiln_tensor_check_memory(tensor));
    *handle = tensor->memory->handle;
    *offset = (uint64_t)tensor->start;
    return KILN_OK;
}

kiln_status kiln_tensor_check_usable(const kiln_tensor *tensor, const kiln_queue *queue,
                                     kiln_access access)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_tensor_check_memory(tensor));
    if (tensor->context != queue->context) {
        return KILN_INVALID("the tensor and the queue belong to different contexts");
    }
    if (atomic_load(&tensor->memory->write_maps) > 0 ||
        (access & KILN_WRITE && atomic_load(&tensor->memory->read_maps) > 0)) {
        return KILN_FAIL(KILN_INVALID_STATE, "the tensor's memory is mapped; unmap it first");
    }
    return KILN_OK;
}
