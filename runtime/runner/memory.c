// The memory that a runner keeps from run to run.
#include "runner/runner.h"

#include <stdlib.h>

// Up to here, a second copy costs less than a wait for the device.
enum { MOST_STAGED_BYTES = 1 << 16 };

void kiln_tensor_drop(kiln_tensor **tensor)
{
    if (*tensor) {
        kiln_tensor_destroy(*tensor);
        *tensor = NULL;
    }
}

static kiln_status end_upload(struct kiln_port_memory *memory)
{
    cl_int code = CL_SUCCESS;
    if (memory->upload) {
        code = CL(WaitForEvents)(1, &memory->upload);
        CL(ReleaseEvent)(memory->upload);
        memory->upload = NULL;
    }
    free(memory->staged);
    memory->staged = NULL;
    return kiln_cl_status(code, "clWaitForEvents");
}

void kiln_port_memory_free(struct kiln_port_memory *memory)
{
    end_upload(memory);
    kiln_tensor_drop(&memory->view);
    kiln_tensor_drop(&memory->storage);
    kiln_host_free(memory->host);
    *memory = (struct kiln_port_memory){0};
}

// Shapes often grow a little from run to run, so memory that must grow gets room to spare.
static uint64_t grown_size(const kiln_runner *runner, uint64_t old, uint64_t needed)
{
    const uint64_t roomy = old + old / 2;
    return roomy > needed && roomy <= runner->context->device.info.max_tensor_bytes ? roomy
                                                                                    : needed;
}

kiln_status kiln_fit_storage(const kiln_runner *runner, kiln_tensor **storage, uint64_t bytes)
{
    const uint64_t held = *storage ? (*storage)->geometry.layout.bytes : 0;
    if (*storage && held >= bytes) {
        return KILN_OK;
    }
    const int64_t size = (int64_t)grown_size(runner, held, bytes);
    const kiln_desc desc = kiln_desc_make(KILN_U8, 1, &size);
    kiln_tensor_drop(storage);
    KILN_TRY(kiln_tensor_create(runner->context, &desc, storage));
    (*storage)->memory->runner = runner->serial;
    return KILN_OK;
}

static bool is_same_desc(const kiln_desc *a, const kiln_desc *b)
{
    const size_t bytes = (size_t)a->rank * sizeof(int64_t);
    return a->type == b->type && a->rank == b->rank && a->strided == b->strided &&
           a->step == b->step && a->zero_point == b->zero_point &&
           memcmp(a->shape, b->shape, bytes) == 0 &&
           (!a->strided || memcmp(a->strides, b->strides, bytes) == 0);
}

kiln_status kiln_fit_view(kiln_tensor *storage, const kiln_desc *desc, kiln_tensor **view)
{
    if (*view && (*view)->memory == storage->memory &&
        is_same_desc(&(*view)->geometry.desc, desc)) {
        return KILN_OK;
    }
    kiln_tensor_drop(view);
    return kiln_tensor_view(storage, desc, 0, view);
}

kiln_status kiln_fit_port(const kiln_runner *runner, struct kiln_port_memory *memory,
                          const struct kiln_geometry *geometry)
{
    // The view would keep the old storage alive beside the new.
    if (memory->storage && memory->storage->geometry.layout.bytes < geometry->layout.bytes) {
        kiln_tensor_drop(&memory->view);
    }
    KILN_TRY(kiln_fit_storage(runner, &memory->storage, geometry->layout.bytes));
    return kiln_fit_view(memory->storage, &geometry->desc, &memory->view);
}

kiln_status kiln_fit_host(const kiln_runner *runner, struct kiln_port_memory *memory,
                          uint64_t bytes)
{
    if (memory->host && memory->host_bytes >= bytes) {
        return KILN_OK;
    }
    kiln_host_free(memory->host);
    memory->host_bytes = grown_size(runner, memory->host_bytes, bytes);
    return kiln_host_allocate(runner->context, (size_t)memory->host_bytes, &memory->host);
}

kiln_status kiln_upload_to_port(const kiln_runner *runner, struct kiln_port_memory *memory,
                                const void *elements)
{
    const kiln_tensor *view = memory->view;
    const size_t bytes = (size_t)(view->geometry.count * view->geometry.element_size);
    KILN_TRY(end_upload(memory));
    if (bytes == 0 || bytes > MOST_STAGED_BYTES) {
        return kiln_tensor_upload(view, runner->queue, elements);
    }
    memory->staged = malloc(bytes);
    if (!memory->staged) {
        return KILN_NO_MEMORY();
    }
    memcpy(memory->staged, elements, bytes);
    return CL_CHECKED(EnqueueWriteBuffer, runner->queue->handle, view->memory->handle, CL_FALSE, 0,
                      bytes, memory->staged, 0, NULL, &memory->upload);
}

kiln_status kiln_read_to_host(const kiln_runner *runner, const kiln_tensor *tensor,
                              struct kiln_port_memory *memory)
{
    const size_t bytes = (size_t)(tensor->geometry.count * tensor->geometry.element_size);
    KILN_TRY(kiln_fit_host(runner, memory, bytes));
    return kiln_tensor_read(tensor, runner->queue, memory->host, bytes);
}

kiln_status kiln_give_output(const kiln_runner *runner, struct kiln_port_memory *memory,
                             kiln_output *output, size_t output_size)
{
    const struct kiln_geometry *geometry = &memory->view->geometry;
    KILN_TRY(kiln_read_to_host(runner, memory->view, memory));
    kiln_output own = {.type = geometry->desc.type,
                       .rank = geometry->desc.rank,
                       .count = (size_t)geometry->count,
                       .elements = memory->host};
    memcpy(own.shape, geometry->desc.shape, sizeof own.shape);
    return kiln_write_struct(output, output_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_output, elements));
}
