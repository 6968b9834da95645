#include "context/faults.h"

uint64_t kiln_next_serial(void)
{
    static atomic_uint_least64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

kiln_status kiln_queue_open(kiln_context *context, cl_command_queue adopted, kiln_queue **result)
{
    kiln_queue *queue = kiln_object_new(KILN_KIND_QUEUE, sizeof *queue);
    if (!queue) {
        return KILN_NO_MEMORY();
    }
    cl_int code = adopted ? CL(RetainCommandQueue)(adopted) : CL_SUCCESS;
    queue->handle =
        adopted ? adopted : CL(CreateCommandQueue)(context->handle, context->device.id, 0, &code);
    if (code != CL_SUCCESS) {
        kiln_object_free(queue);
        return kiln_cl_status(code, adopted ? "clRetainCommandQueue" : "clCreateCommandQueue");
    }
    queue->context = context;
    pthread_mutex_init(&queue->arena_lock, NULL);
    pthread_mutex_lock(&context->queues_lock);
    queue->serial = kiln_next_serial();
    queue->next = context->queues;
    context->queues = queue;
    pthread_mutex_unlock(&context->queues_lock);
    *result = queue;
    return KILN_OK;
}

kiln_status kiln_queue_close(kiln_queue *queue)
{
    kiln_context *context = queue->context;
    // The outputs of its last runs outlive it, and must know of their faults.
    const kiln_status closed = kiln_faults_close(queue, NULL);
    const cl_int finished = CL(Finish)(queue->handle);
    pthread_mutex_lock(&context->queues_lock);
    kiln_queue **link = &context->queues;
    while (*link != queue) {
        link = &(*link)->next;
    }
    *link = queue->next;
    pthread_mutex_unlock(&context->queues_lock);
    if (queue->arena) {
        CL(ReleaseMemObject)(queue->arena);
    }
    kiln_faults_free(queue);
    CL(ReleaseCommandQueue)(queue->handle);
    pthread_mutex_destroy(&queue->arena_lock);
    kiln_object_free(queue);
    return closed == KILN_OK ? kiln_cl_status(finished, "clFinish") : closed;
}

// The lock is not held while waiting: the work may depend on a thread that needs it.
void kiln_context_finish(kiln_context *context)
{
    for (uint64_t below = UINT64_MAX; below > 0;) {
        pthread_mutex_lock(&context->queues_lock);
        const kiln_queue *queue = context->queues;
        while (queue && queue->serial >= below) {
            queue = queue->next;
        }
        below = queue ? queue->serial : 0;
        cl_command_queue handle =
            queue && CL(RetainCommandQueue)(queue->handle) == CL_SUCCESS ? queue->handle : NULL;
        pthread_mutex_unlock(&context->queues_lock);
        if (handle) {
            CL(Finish)(handle);
            CL(ReleaseCommandQueue)(handle);
        }
    }
}

kiln_status kiln_queue_reserve(kiln_queue *queue, uint64_t bytes)
{
    if (bytes <= queue->arena_bytes) {
        return KILN_OK;
    }
    cl_mem larger = NULL;
    KILN_TRY(kiln_buffer_allocate(queue->context, bytes, &larger));
    // The driver keeps the old buffer until the work that uses it is done.
    if (queue->arena) {
        CL(ReleaseMemObject)(queue->arena);
    }
    queue->arena = larger;
    queue->arena_bytes = bytes;
    queue->arena_serial = kiln_next_serial();
    return KILN_OK;
}

kiln_status kiln_context_get_queue(kiln_context *context, kiln_queue **queue)
{
    KILN_BEGIN_CREATE(queue);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    *queue = context->default_queue;
    return KILN_OK;
}

kiln_status kiln_queue_create(kiln_context *context, kiln_queue **queue)
{
    KILN_BEGIN_CREATE(queue);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_queue_open(context, NULL, queue));
    kiln_retain(context);
    return KILN_OK;
}

kiln_status kiln_queue_from_cl(kiln_context *context, cl_command_queue handle, kiln_queue **queue)
{
    cl_context owner = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    KILN_BEGIN_CREATE(queue);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(handle, "the cl_command_queue"));
    KILN_TRY(CL_CHECKED(GetCommandQueueInfo, handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner,
                        NULL));
    KILN_TRY(CL_CHECKED(GetCommandQueueInfo, handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
                        NULL));
    KILN_TRY(CL_CHECKED(GetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES, sizeof properties,
                        &properties, NULL));
    if (owner != context->handle || device != context->device.id) {
        return KILN_INVALID("the cl_command_queue belongs to another context or device");
    }
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        return KILN_INVALID(
            "the cl_command_queue runs out of order; Kiln needs one that is in order");
    }
    KILN_TRY(kiln_queue_open(context, handle, queue));
    kiln_retain(context);
    return KILN_OK;
}

kiln_status kiln_queue_get_cl(const kiln_queue *queue, cl_command_queue *handle)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_check_pointer(handle, "the result pointer"));
    *handle = queue->handle;
    return KILN_OK;
}

kiln_status kiln_queue_destroy(kiln_queue *queue)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    kiln_context *context = queue->context;
    if (queue == context->default_queue) {
        return KILN_INVALID("the default queue belongs to its context, and goes with it");
    }
    kiln_queue_close(queue);
    kiln_context_release(context);
    return KILN_OK;
}

kiln_status kiln_queue_flush(kiln_queue *queue)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    return CL_CHECKED(Flush, queue->handle);
}

kiln_status kiln_queue_finish(kiln_queue *queue)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_faults_close(queue, NULL));
    KILN_TRY(CL_CHECKED(Finish, queue->handle));
    KILN_TRY(kiln_launches_check(&queue->context->launches));
    return kiln_faults_check(queue);
}
