// Host memory that a device copies to and from at full speed. A separate GPU can do so only with
// pages that its driver has pinned, which it does for a mapped buffer of its own making.
#include "context/context.h"

#include <stdlib.h>

enum { HEADER_BYTES = 128 };

// It lies before the caller's bytes.
struct header {
    struct kiln_object object;
    kiln_context *context;
    cl_command_queue queue; // Its own, so that mapping does not wait for the application's work.
    cl_mem buffer;          // Null for ordinary memory.
};

_Static_assert(sizeof(struct header) <= HEADER_BYTES, "the header must fit");

static kiln_status pin(struct header *header, size_t size, void **start)
{
    const kiln_context *context = header->context;
    cl_int code = CL_SUCCESS;
    header->queue = CL(CreateCommandQueue)(context->handle, context->device.id, 0, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateCommandQueue"));
    const kiln_status status =
        kiln_buffer_pin(context, header->queue, CL_TRUE, size, &header->buffer, start);
    if (status != KILN_OK) {
        CL(ReleaseCommandQueue)(header->queue);
    }
    return status;
}

kiln_status kiln_host_allocate(kiln_context *context, size_t bytes, void **memory)
{
    KILN_BEGIN_CREATE(memory);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    struct header header = {.object.kind = KILN_KIND_HOST_MEMORY, .context = context};
    void *start = NULL;
    if (bytes > SIZE_MAX - HEADER_BYTES) {
        return KILN_NO_MEMORY();
    }
    if (!context->device.info.shares_memory) {
        KILN_TRY(pin(&header, HEADER_BYTES + bytes, &start));
    } else if (posix_memalign(&start, HEADER_BYTES, HEADER_BYTES + bytes) != 0) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    memcpy(start, &header, sizeof header);
    *memory = (uint8_t *)start + HEADER_BYTES;
    return KILN_OK;
}

kiln_status kiln_host_free(void *memory)
{
    if (!memory) {
        return KILN_OK;
    }
    struct header *start = (struct header *)((uint8_t *)memory - HEADER_BYTES);
    KILN_TRY(kiln_check_handle(start, KILN_KIND_HOST_MEMORY));
    const struct header header = *start;
    if (header.buffer) {
        start->object.kind = 0;
        kiln_buffer_unpin(header.queue, header.buffer, start);
        CL(ReleaseCommandQueue)(header.queue);
    } else {
        kiln_object_free(start);
    }
    kiln_context_release(header.context);
    return KILN_OK;
}
