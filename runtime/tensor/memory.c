// Gives tensors memory: allocated, or imported.
#include "tensor/tensor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static kiln_status check_bare(const kiln_tensor *tensor)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    return tensor->memory ? KILN_FAIL(KILN_INVALID_STATE, "the tensor has memory already")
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

static kiln_status create_buffer(const kiln_tensor *tensor, void *host, cl_mem *buffer)
{
    const kiln_device_info *device = &tensor->context->device.info;
    const uint64_t bytes = tensor->geometry.layout.bytes;
    if (bytes > device->max_tensor_bytes || bytes > SIZE_MAX) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY,
                         "the tensor has %" PRIu64 " bytes, but %s allows %" PRIu64 " at most",
                         bytes, device->name, device->max_tensor_bytes);
    }
    // OpenCL has no empty buffers.
    host = bytes > 0 ? host : NULL;
    cl_int code = CL_SUCCESS;
    *buffer = CL(CreateBuffer)(tensor->context->handle,
                               CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0),
                               bytes > 0 ? (size_t)bytes : 16, host, &code);
    return kiln_cl_status(code, "clCreateBuffer");
}

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages)
{
    (void)buffer;
    free(pages);
}

// A CPU streams through memory about a fifth faster with huge pages, which drivers do not ask for.
static kiln_status create_on_huge_pages(const kiln_tensor *tensor, cl_mem *buffer)
{
    const size_t bytes = (size_t)tensor->geometry.layout.bytes;
    void *pages = NULL;
    if (posix_memalign(&pages, HUGE_PAGE, bytes) != 0) {
        return KILN_NO_MEMORY();
    }
    madvise(pages, bytes, MADV_HUGEPAGE);
    kiln_status status = create_buffer(tensor, pages, buffer);
    if (status == KILN_OK && (status = CL_CHECKED(SetMemObjectDestructorCallback, *buffer,
                                                  free_pages, pages)) != KILN_OK) {
        CL(ReleaseMemObject)(*buffer);
    }
    if (status != KILN_OK) {
        free(pages);
    }
    return status;
}

kiln_status kiln_tensor_allocate(kiln_tensor *tensor)
{
    struct kiln_memory memory = {0};
    KILN_TRY(check_bare(tensor));
    const kiln_device_info *device = &tensor->context->device.info;
    const uint64_t bytes = tensor->geometry.layout.bytes;
    const bool huge = device->kind == KILN_DEVICE_CPU && bytes / HUGE_PAGE >= 4 &&
                      bytes <= device->max_tensor_bytes && bytes <= SIZE_MAX;
    KILN_TRY(huge ? create_on_huge_pages(tensor, &memory.handle)
                  : create_buffer(tensor, NULL, &memory.handle));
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
    return create_buffer(tensor, memory->host, &memory->handle);
}

static kiln_status adopt_buffer(const kiln_tensor *tensor, const kiln_import *import,
                                struct kiln_memory *memory)
{
    cl_mem buffer = import->handle;
    cl_mem whole = NULL;
    cl_context owner = NULL;
    cl_mem_object_type type = 0;
    size_t size = 0;
    size_t offset = 0;
    KILN_TRY(
        CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_TYPE, sizeof type, &type, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL));
    KILN_TRY(CL_CHECKED(GetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                        &whole, NULL));
    if (owner != tensor->context->handle || type != CL_MEM_OBJECT_BUFFER) {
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
    return CL_CHECKED(RetainMemObject, buffer);
}

kiln_status kiln_tensor_import(kiln_tensor *tensor, const kiln_import *memory)
{
    kiln_import import = {0};
    KILN_TRY(check_bare(tensor));
    KILN_TRY(kiln_read_struct(&import, sizeof import, memory, KILN_SIZE_THROUGH(kiln_import, user),
                              "kiln_import"));
    KILN_TRY(kiln_check_pointer(import.handle, "the imported memory"));
    if (import.bytes < tensor->geometry.layout.bytes) {
        return KILN_INVALID("the imported memory has %" PRIu64
                            " bytes, but the tensor needs %" PRIu64,
                            import.bytes, tensor->geometry.layout.bytes);
    }
    struct kiln_memory adopted = {.release = import.release, .release_user = import.user};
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
    if (memory->release) {
        memory->release(memory->release_user);
    }
    kiln_object_free(memory);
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
