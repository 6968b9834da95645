// Makes the OpenCL buffers of tensors and arenas, in the way that suits the device.
#include "context/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, VECTOR_ALIGNMENT = 128 };

static kiln_status check_size(const kiln_device_info *device, uint64_t bytes)
{
    if (bytes > device->max_tensor_bytes || bytes > SIZE_MAX) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY,
                         "the tensor has %" PRIu64 " bytes, but %s allows %" PRIu64 " at most",
                         bytes, device->name, device->max_tensor_bytes);
    }
    return KILN_OK;
}

static kiln_status create(const kiln_context *context, cl_mem_flags flags, size_t bytes, void *host,
                          cl_mem *buffer)
{
    cl_int code = CL_SUCCESS;
    *buffer = CL(CreateBuffer)(context->handle, CL_MEM_READ_WRITE | flags, bytes, host, &code);
    return kiln_cl_status(code, "clCreateBuffer");
}

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages)
{
    (void)buffer;
    free(pages);
}

// PoCL allocates at a buffer's first use, and aborts if that fails. A CPU also streams about a
// fifth faster with huge pages, which drivers do not ask for.
static kiln_status create_on_own_pages(const kiln_context *context, size_t bytes, cl_mem *buffer)
{
    const bool is_huge = bytes / HUGE_PAGE >= 4;
    void *pages = NULL;
    if (posix_memalign(&pages, is_huge ? HUGE_PAGE : VECTOR_ALIGNMENT, bytes) != 0) {
        return KILN_NO_MEMORY();
    }
    if (is_huge) {
        madvise(pages, bytes, MADV_HUGEPAGE);
    }
    kiln_status status = create(context, CL_MEM_USE_HOST_PTR, bytes, pages, buffer);
    if (status == KILN_OK && (status = CL_CHECKED(SetMemObjectDestructorCallback, *buffer,
                                                  free_pages, pages)) != KILN_OK) {
        CL(ReleaseMemObject)(*buffer);
    }
    if (status != KILN_OK) {
        free(pages);
    }
    return status;
}

kiln_status kiln_buffer_allocate(const kiln_context *context, uint64_t bytes, cl_mem *buffer)
{
    const struct kiln_device *device = &context->device;
    KILN_TRY(check_size(&device->info, bytes));
    // OpenCL has no empty buffers.
    const size_t size = bytes > 0 ? (size_t)bytes : 16;
    if (device->info.kind == KILN_DEVICE_CPU) {
        return create_on_own_pages(context, size, buffer);
    }
    // Mali maps a buffer with no copy only if it was made with this flag.
    return create(context, device->is_integrated_gpu ? CL_MEM_ALLOC_HOST_PTR : 0, size, NULL,
                  buffer);
}

kiln_status kiln_buffer_wrap(const kiln_context *context, void *host, uint64_t bytes,
                             cl_mem *buffer)
{
    KILN_TRY(check_size(&context->device.info, bytes));
    return bytes > 0 ? create(context, CL_MEM_USE_HOST_PTR, (size_t)bytes, host, buffer)
                     : kiln_buffer_allocate(context, 0, buffer);
}

kiln_status kiln_buffer_pin(const kiln_context *context, cl_command_queue queue, cl_bool waits,
                            size_t bytes, cl_mem *buffer, void **host)
{
    cl_mem made = NULL;
    cl_int code = CL_SUCCESS;
    KILN_TRY(create(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &made));
    *host = CL(EnqueueMapBuffer)(queue, made, waits, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL,
                                 NULL, &code);
    if (code == CL_SUCCESS) {
        *buffer = made;
    } else {
        CL(ReleaseMemObject)(made);
    }
    return kiln_cl_status(code, "clEnqueueMapBuffer");
}

void kiln_buffer_unpin(cl_command_queue queue, cl_mem buffer, void *host)
{
    CL(EnqueueUnmapMemObject)(queue, buffer, host, 0, NULL, NULL);
    CL(Finish)(queue);
    CL(ReleaseMemObject)(buffer);
}
