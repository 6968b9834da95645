// Gives tensors memory: allocated, or imported.
#include "tensor/tensor.h"

#include <inttypes.h>

static kiln_status check_bare(const kiln_tensor *tensor)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    return tensor->memory
               ? KILN_FAIL(KILN_INVALID_STATE,
                           "the tensor has memory already; kiln_tensor_reimport replaces it")
               : KILN_OK;
}

// Takes over `description`'s reference to its buffer, even if it fails.
static kiln_status attach(kiln_tensor *tensor, const struct kiln_memory *description)
{
    struct kiln_memory *memory = kiln_object_new(0, sizeof *memory);
    if (!memory) {
        CL(ReleaseMemObject)(description->handle);
        return KILN_NO_MEMORY();
    }
    *memory = *description;
    atomic_init(&memory->object.references, 1);
    memory->serial = kiln_next_serial();
    tensor->memory = memory;
    return KILN_OK;
}

kiln_status kiln_tensor_allocate(kiln_tensor *tensor)
{
    struct kiln_memory memory = {.kernels_may = KILN_READ_WRITE};
    KILN_TRY(check_bare(tensor));
    KILN_TRY(kiln_buffer_allocate(tensor->context, tensor->geometry.layout.bytes, &memory.handle));
    memory.space = memory.handle;
    return attach(tensor, &memory);
}

static kiln_status adopt_host(const kiln_tensor *tensor, const kiln_import *import,
                              struct kiln_memory *memory)
{
    memory->host = (uint8_t *)import->handle + import->offset;
    memory->address = (uintptr_t)memory->host;
    if (memory->address % (uint64_t)tensor->geometry.element_size != 0) {
        return KILN_INVALID("the imported memory is not aligned to its elements' size");
    }
    return kiln_buffer_wrap(tensor->context, memory->host, tensor->geometry.layout.bytes,
                            &memory->handle);
}

static kiln_status adopt_buffer(const kiln_tensor *tensor, const kiln_import *import,
                                struct kiln_memory *memory)
{
    cl_mem buffer = import->handle;
    cl_mem whole = NULL;
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    size_t size = 0;
    size_t offset = 0;
    KILN_TRY(
        CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_TYPE, sizeof type, &type, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                        &whole, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    if (type != CL_MEM_OBJECT_BUFFER) {
        return KILN_INVALID("the cl_mem is not a buffer; Kiln takes no images, so copy one with "
                            "clEnqueueCopyImageToBuffer");
    }
    if (owner != tensor->context->handle) {
        return KILN_INVALID("the cl_mem is not a buffer of the tensor's context");
    }
    if (import->offset > size || tensor->geometry.layout.bytes > size - import->offset) {
        return KILN_INVALID("the cl_mem has %zu bytes, too few for %" PRIu64 " at offset %" PRIu64,
                            size, tensor->geometry.layout.bytes, import->offset);
    }
    if (import->offset % (uint64_t)tensor->geometry.element_size != 0) {
        return KILN_INVALID("the imported memory is not aligned to its elements' size");
    }
    memory->handle = buffer;
    memory->space = whole ? whole : buffer;
    memory->address = offset;
    memory->kernels_may = flags & CL_MEM_READ_ONLY    ? KILN_READ
                          : flags & CL_MEM_WRITE_ONLY ? KILN_WRITE
                                                      : KILN_READ_WRITE;
    return CL_CHECKED(RetainMemObject, buffer);
}

// Leaves the tensor as it was if it fails.
static kiln_status adopt(kiln_tensor *tensor, const kiln_import *memory)
{
    kiln_import import = {0};
    KILN_TRY(kiln_read_struct(&import, sizeof import, memory, KILN_SIZE_THROUGH(kiln_import, user),
                              "kiln_import"));
    KILN_TRY(kiln_check_pointer(import.handle, "the imported memory"));
    if (import.bytes < tensor->geometry.layout.bytes) {
        return KILN_INVALID("the imported memory has %" PRIu64
                            " bytes, but the tensor needs %" PRIu64,
                            import.bytes, tensor->geometry.layout.bytes);
    }
    struct kiln_memory adopted = {
        .release = import.release, .release_user = import.user, .kernels_may = KILN_READ_WRITE};
    if (import.kind == KILN_IMPORT_HOST) {
        KILN_TRY(adopt_host(tensor, &import, &adopted));
    } else if (import.kind == KILN_IMPORT_CL_MEM) {
        KILN_TRY(adopt_buffer(tensor, &import, &adopted));
    } else {
        return KILN_INVALID("unknown import kind %d", (int)import.kind);
    }
    KILN_TRY(attach(tensor, &adopted));
    tensor->start = import.kind == KILN_IMPORT_CL_MEM ? (int64_t)import.offset : 0;
    return KILN_OK;
}

kiln_status kiln_tensor_import(kiln_tensor *tensor, const kiln_import *memory)
{
    KILN_TRY(check_bare(tensor));
    return adopt(tensor, memory);
}

kiln_status kiln_tensor_reimport(kiln_tensor *tensor, const kiln_import *memory)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    if (tensor->mapped_for) {
        return KILN_FAIL(KILN_INVALID_STATE, "the tensor is mapped; unmap it first");
    }
    struct kiln_memory *old = tensor->memory;
    KILN_TRY(adopt(tensor, memory));
    if (old) {
        kiln_memory_release(old, tensor->context);
    }
    return KILN_OK;
}

void kiln_memory_release(struct kiln_memory *memory, kiln_context *context)
{
    if (!kiln_release(memory)) {
        return;
    }
    // The driver keeps its own buffers alive for queued work, but cannot keep the caller's memory.
    if (memory->host || memory->release) {
        kiln_context_finish(context);
    }
    CL(ReleaseMemObject)(memory->handle);
    kiln_report_release(memory->report);
    if (memory->release) {
        memory->release(memory->release_user);
    }
    kiln_object_free(memory);
}

void kiln_tensor_set_report(const kiln_tensor *tensor, struct kiln_report *report)
{
    if (tensor->memory->report == report) {
        return;
    }
    if (report) {
        kiln_retain(report);
    }
    pthread_mutex_lock(&tensor->context->reports_lock);
    kiln_report_release(atomic_exchange(&tensor->memory->report, report));
    pthread_mutex_unlock(&tensor->context->reports_lock);
}

static int64_t address_of(const kiln_tensor *tensor)
{
    return (int64_t)tensor->memory->address + kiln_tensor_origin(tensor);
}

bool kiln_tensors_overlap(const kiln_tensor *a, const kiln_tensor *b)
{
    return a->memory->space == b->memory->space &&
           kiln_layouts_overlap(&a->geometry, address_of(a), &b->geometry, address_of(b));
}
