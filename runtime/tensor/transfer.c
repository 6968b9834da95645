// Moves elements between the host and a tensor: map, unmap, read and write.
#include "tensor/tensor.h"

#include <inttypes.h>

static kiln_status map_storage(const kiln_tensor *tensor, const kiln_queue *queue,
                               kiln_access access, void **storage)
{
    static uint64_t nothing;
    const uint64_t bytes = tensor->geometry.layout.bytes;
    if (bytes == 0) {
        *storage = tensor->memory->host ? (void *)(tensor->memory->host + tensor->start) : &nothing;
        return KILN_OK;
    }
    const cl_map_flags flags =
        (access & KILN_READ ? CL_MAP_READ : 0) | (access & KILN_WRITE ? CL_MAP_WRITE : 0);
    cl_int code = CL_SUCCESS;
    *storage = CL(EnqueueMapBuffer)(queue->handle, tensor->memory->handle, CL_TRUE, flags,
                                    (size_t)tensor->start, (size_t)bytes, 0, NULL, NULL, &code);
    return kiln_cl_status(code, "clEnqueueMapBuffer");
}

// It waits, so that work on any queue may follow.
static kiln_status unmap_storage(const kiln_tensor *tensor, const kiln_queue *queue, void *storage)
{
    if (tensor->geometry.layout.bytes == 0) {
        return KILN_OK;
    }
    KILN_TRY(CL_CHECKED(EnqueueUnmapMemObject, queue->handle, tensor->memory->handle, storage, 0,
                        NULL, NULL));
    return CL_CHECKED(Finish, queue->handle);
}

// Whoever waited first, a tensor that came from bad data is never read as if it were good.
static kiln_status check_faults(const kiln_tensor *tensor, kiln_queue *queue)
{
    KILN_TRY(kiln_launches_check(&tensor->context->launches));
    struct kiln_report *report = NULL;
    if (tensor->memory->report) {
        pthread_mutex_lock(&tensor->context->reports_lock);
        report = tensor->memory->report;
        if (report) {
            kiln_retain(report);
        }
        pthread_mutex_unlock(&tensor->context->reports_lock);
    }
    const kiln_status status = kiln_report_check(tensor->context, report);
    kiln_report_release(report);
    return status == KILN_OK ? kiln_faults_check(queue) : status;
}

kiln_status kiln_tensor_check_data(const kiln_tensor *tensor, kiln_queue *queue)
{
    if (!tensor->memory->report) {
        return KILN_OK;
    }
    KILN_TRY(kiln_faults_close(queue, NULL));
    return check_faults(tensor, queue);
}

static kiln_status map_checked(kiln_tensor *tensor, kiln_queue *queue, kiln_access access)
{
    if (!(access & KILN_READ)) {
        kiln_tensor_set_report(tensor, NULL);
        return map_storage(tensor, queue, access, &tensor->mapped);
    }
    KILN_TRY(kiln_faults_close(queue, NULL));
    KILN_TRY(map_storage(tensor, queue, access, &tensor->mapped));
    const kiln_status status = check_faults(tensor, queue);
    if (status != KILN_OK) {
        unmap_storage(tensor, queue, tensor->mapped);
    }
    return status;
}

static atomic_uint *map_count(const kiln_tensor *tensor)
{
    return tensor->mapped_for & KILN_WRITE ? &tensor->memory->write_maps
                                           : &tensor->memory->read_maps;
}

kiln_status kiln_tensor_map(kiln_tensor *tensor, kiln_queue *queue, kiln_access access,
                            void **storage)
{
    KILN_BEGIN_CREATE(storage);
    if (access < KILN_READ || access > KILN_READ_WRITE) {
        return KILN_INVALID("unknown access %d", (int)access);
    }
    KILN_TRY(kiln_tensor_check_usable(tensor, queue, access));
    if (tensor->mapped_for) {
        return KILN_FAIL(KILN_INVALID_STATE, "the tensor is mapped already");
    }
    KILN_TRY(map_checked(tensor, queue, access));
    tensor->mapped_for = access;
    atomic_fetch_add(map_count(tensor), 1);
    *storage = tensor->mapped;
    return KILN_OK;
}

kiln_status kiln_tensor_unmap(kiln_tensor *tensor, kiln_queue *queue)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    if (tensor->context != queue->context) {
        return KILN_INVALID("the tensor and the queue belong to different contexts");
    }
    if (!tensor->mapped_for) {
        return KILN_FAIL(KILN_INVALID_STATE, "the tensor is not mapped");
    }
    atomic_fetch_sub(map_count(tensor), 1);
    tensor->mapped_for = 0;
    return unmap_storage(tensor, queue, tensor->mapped);
}

// Copies between strided storage and a dense array, a contiguous span at a time.
static void copy_spans(const struct kiln_geometry *geometry, uint8_t *storage, uint8_t *dense,
                       kiln_access access)
{
    const int64_t *shape = geometry->desc.shape;
    const int64_t *strides = geometry->layout.strides;
    int32_t outer = geometry->desc.rank;
    int64_t span = 1;
    while (outer > 0 && (strides[outer - 1] == span || shape[outer - 1] == 1)) {
        span *= shape[--outer];
    }
    const size_t bytes = (size_t)(span * geometry->element_size);
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t offset = geometry->layout.offset;
    for (int64_t done = 0; done < geometry->count; done += span, dense += bytes) {
        uint8_t *place = storage + offset * geometry->element_size;
        memmove(access == KILN_READ ? dense : place, access == KILN_READ ? place : dense, bytes);
        for (int32_t axis = outer - 1; axis >= 0; axis--) {
            offset += strides[axis];
            if (++index[axis] < shape[axis]) {
                break;
            }
            offset -= shape[axis] * strides[axis];
            index[axis] = 0;
        }
    }
}

kiln_status kiln_tensor_upload(const kiln_tensor *tensor, const kiln_queue *queue,
                               const void *elements)
{
    const size_t bytes = (size_t)(tensor->geometry.count * tensor->geometry.element_size);
    return bytes == 0
               ? KILN_OK
               : CL_CHECKED(EnqueueWriteBuffer, queue->handle, tensor->memory->handle, CL_TRUE,
                            (size_t)kiln_tensor_origin(tensor), bytes, elements, 0, NULL, NULL);
}

static kiln_status copy_elements(const kiln_tensor *tensor, const kiln_queue *queue,
                                 kiln_access access, void *elements, size_t bytes)
{
    const struct kiln_geometry *geometry = &tensor->geometry;
    if (bytes == 0) {
        return KILN_OK;
    }
    if (kiln_geometry_is_dense(geometry)) {
        cl_mem buffer = tensor->memory->handle;
        const size_t offset = (size_t)kiln_tensor_origin(tensor);
        if (access == KILN_READ) {
            return CL_CHECKED(EnqueueReadBuffer, queue->handle, buffer, CL_TRUE, offset, bytes,
                              elements, 0, NULL, NULL);
        }
        // A blocking write may return once the driver has its own copy of the bytes.
        KILN_TRY(kiln_tensor_upload(tensor, queue, elements));
        return CL_CHECKED(Finish, queue->handle);
    }
    void *storage = NULL;
    KILN_TRY(map_storage(tensor, queue, access, &storage));
    copy_spans(geometry, storage, elements, access);
    return unmap_storage(tensor, queue, storage);
}

static kiln_status transfer(const kiln_tensor *tensor, kiln_queue *queue, kiln_access access,
                            void *elements, size_t bytes)
{
    KILN_TRY(kiln_tensor_check_usable(tensor, queue, access));
    const struct kiln_geometry *geometry = &tensor->geometry;
    const uint64_t needed = (uint64_t)(geometry->count * geometry->element_size);
    if (bytes != needed) {
        return KILN_INVALID("the array has %zu bytes, but a %s tensor of shape %s has %" PRIu64,
                            bytes, kiln_type_name(geometry->desc.type), KILN_SHAPE(geometry->desc),
                            needed);
    }
    KILN_TRY(bytes > 0 ? kiln_check_pointer(elements, "the array") : KILN_OK);
    if (access == KILN_WRITE) {
        kiln_tensor_set_report(tensor, NULL);
        return copy_elements(tensor, queue, access, elements, bytes);
    }
    KILN_TRY(kiln_faults_close(queue, NULL));
    KILN_TRY(copy_elements(tensor, queue, access, elements, bytes));
    return check_faults(tensor, queue);
}

kiln_status kiln_tensor_write(kiln_tensor *tensor, kiln_queue *queue, const void *elements,
                              size_t bytes)
{
    return transfer(tensor, queue, KILN_WRITE, (void *)elements, bytes);
}

kiln_status kiln_tensor_read(const kiln_tensor *tensor, kiln_queue *queue, void *elements,
                             size_t bytes)
{
    return transfer(tensor, queue, KILN_READ, elements, bytes);
}
