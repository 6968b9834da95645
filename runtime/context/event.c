#include "context/faults.h"

struct kiln_event {
    struct kiln_object object;
    kiln_context *context;
    cl_event handle;
    struct kiln_report *report;  // Of the runs since the queue's last event or wait, or null.
    struct kiln_report **untold; // Of any runs before it, since nothing may wait for their events.
};

// Takes over one reference to `handle`, even if it fails.
static kiln_status wrap(kiln_context *context, cl_event handle, kiln_event **result)
{
    kiln_event *event = kiln_object_new(KILN_KIND_EVENT, sizeof *event);
    if (!event) {
        CL(ReleaseEvent)(handle);
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    event->context = context;
    event->handle = handle;
    *result = event;
    return KILN_OK;
}

static kiln_status mark(kiln_queue *queue, kiln_event **event)
{
    cl_event marker = NULL;
    KILN_TRY(CL_CHECKED(EnqueueMarkerWithWaitList, queue->handle, 0, NULL, &marker));
    // Another queue could wait for ever on work that was never submitted.
    const kiln_status status = CL_CHECKED(Flush, queue->handle);
    if (status != KILN_OK) {
        CL(ReleaseEvent)(marker);
        return status;
    }
    return wrap(queue->context, marker, event);
}

kiln_status kiln_queue_record(kiln_queue *queue, kiln_event **event)
{
    struct kiln_report *report = NULL;
    struct kiln_report **untold = NULL;
    KILN_BEGIN_CREATE(event);
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_faults_close(queue, &report));
    kiln_status status = kiln_faults_list_untold(queue, &untold);
    if (status == KILN_OK) {
        status = mark(queue, event);
    }
    if (status == KILN_OK) {
        (*event)->report = report;
        (*event)->untold = untold;
    } else {
        kiln_report_release(report);
        kiln_reports_free(untold);
    }
    return status;
}

kiln_status kiln_event_from_cl(kiln_context *context, cl_event handle, kiln_event **event)
{
    cl_context owner = NULL;
    KILN_BEGIN_CREATE(event);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(handle, "the cl_event"));
    KILN_TRY(CL_CHECKED(GetEventInfo, handle, CL_EVENT_CONTEXT, sizeof(cl_context), &owner, NULL));
    if (owner != context->handle) {
        return KILN_INVALID("the cl_event belongs to another context");
    }
    KILN_TRY(CL_CHECKED(RetainEvent, handle));
    return wrap(context, handle, event);
}

kiln_status kiln_event_get_cl(const kiln_event *event, cl_event *handle)
{
    KILN_TRY(kiln_check_handle(event, KILN_KIND_EVENT));
    KILN_TRY(kiln_check_pointer(handle, "the result pointer"));
    *handle = event->handle;
    return KILN_OK;
}

kiln_status kiln_queue_wait(kiln_queue *queue, kiln_event *event)
{
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_check_handle(event, KILN_KIND_EVENT));
    if (event->context->handle != queue->context->handle) {
        return KILN_INVALID("the event and the queue belong to different contexts");
    }
    return CL_CHECKED(EnqueueBarrierWithWaitList, queue->handle, 1, &event->handle, NULL);
}

kiln_status kiln_event_wait(kiln_event *event)
{
    KILN_TRY(kiln_check_handle(event, KILN_KIND_EVENT));
    KILN_TRY(CL_CHECKED(WaitForEvents, 1, &event->handle));
    KILN_TRY(kiln_launches_check(&event->context->launches));
    KILN_TRY(kiln_reports_check(event->context, event->untold));
    return kiln_report_check(event->context, event->report);
}

kiln_status kiln_event_destroy(kiln_event *event)
{
    KILN_TRY(kiln_check_handle(event, KILN_KIND_EVENT));
    CL(ReleaseEvent)(event->handle);
    kiln_report_release(event->report);
    kiln_reports_free(event->untold);
    kiln_context_release(event->context);
    kiln_object_free(event);
    return KILN_OK;
}
