#include "context/faults.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SLOTS = 256, RING_BYTES = SLOTS * sizeof(struct kiln_fault) };

void kiln_report_release(struct kiln_report *report)
{
    if (report && kiln_release(report)) {
        if (report->read) {
            CL(ReleaseEvent)(report->read);
        }
        kiln_object_free(report);
    }
}

// The site is an address that came from the device, so it is compared and never followed.
static bool describe(const struct kiln_catalog *catalog, const struct kiln_fault *fault)
{
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        const struct kiln_pipeline_record *pipeline = &catalog->pipelines[at];
        for (uint32_t row = 0; row < pipeline->count[KILN_PART_SIZES]; row++) {
            const struct kiln_size_record *site =
                &catalog->sizes[pipeline->first[KILN_PART_SIZES] + row];
            if ((intptr_t)site == fault->site) {
                kiln_set_error("%s, node \"%s\": index %" PRId64 " is outside an axis of %" PRId64,
                               kiln_pipeline_title(pipeline), site->name, fault->index,
                               fault->extent);
                return true;
            }
        }
    }
    return false;
}

// After the read has ended. It frees the report's place in the mirror.
static bool holds_fault(kiln_context *context, struct kiln_report *report)
{
    pthread_mutex_lock(&context->reports_lock);
    if (report->landing) {
        report->fault = *report->landing;
        report->landing = NULL;
    }
    pthread_mutex_unlock(&context->reports_lock);
    return report->fault.is_set;
}

kiln_status kiln_report_check(kiln_context *context, struct kiln_report *report)
{
    cl_event read = report ? report->read : NULL;
    if (!read) {
        return KILN_OK;
    }
    KILN_TRY(CL_CHECKED(WaitForEvents, 1, &read));
    if (!holds_fault(context, report)) {
        return KILN_OK;
    }
    report->is_told = true;
    for (size_t at = 0; at < context->bundle_count; at++) {
        if (describe(&context->bundles[at].bundle->catalog, &report->fault)) {
            return KILN_BAD_DATA;
        }
    }
    return KILN_FAIL(KILN_DRIVER_ERROR, "the device reported bad data, but named no node");
}

static kiln_status clear_ring(const kiln_queue *queue, cl_mem ring)
{
    const cl_int zero = 0;
    return CL_CHECKED(EnqueueFillBuffer, queue->handle, ring, &zero, sizeof zero, 0, RING_BYTES, 0,
                      NULL, NULL);
}

static kiln_status open_report(struct kiln_faults *faults)
{
    faults->open = kiln_object_new(KILN_KIND_REPORT, sizeof *faults->open);
    return faults->open ? KILN_OK : KILN_NO_MEMORY();
}

kiln_status kiln_faults_reserve(kiln_queue *queue)
{
    struct kiln_faults *faults = &queue->faults;
    if (!faults->mirror) {
        void *host = NULL;
        KILN_TRY(kiln_buffer_pin(queue->context, queue->handle, CL_FALSE, RING_BYTES,
                                 &faults->mirror, &host));
        faults->mirrored = host;
    }
    if (!faults->ring) {
        cl_mem ring = NULL;
        KILN_TRY(kiln_buffer_allocate(queue->context, RING_BYTES, &ring));
        faults->ring = ring;
        faults->serial = kiln_next_serial();
        faults->slot = SLOTS;
    }
    if (faults->slot == SLOTS) {
        KILN_TRY(clear_ring(queue, faults->ring));
        faults->slot = 0;
    }
    return faults->open ? KILN_OK : open_report(faults);
}

static bool is_read(const struct kiln_report *report)
{
    cl_int state = CL_QUEUED;
    CL(GetEventInfo)(report->read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

// Drops the reports that have nothing left to tell, and all but the first that has. Gives that one
// or null. Reads end in order, so it stops at the first that has not.
static struct kiln_report *prune(kiln_queue *queue)
{
    struct kiln_faults *faults = &queue->faults;
    struct kiln_report *untold = NULL;
    struct kiln_report **link = &faults->closed;
    while (*link && is_read(*link)) {
        struct kiln_report *report = *link;
        if (holds_fault(queue->context, report) && !report->is_told && !untold) {
            untold = report;
            link = &report->next;
        } else {
            *link = report->next;
            faults->closed_count--;
            kiln_report_release(report);
        }
    }
    if (!*link) {
        faults->last = untold;
    }
    return untold;
}

static kiln_status close_slot(kiln_queue *queue, struct kiln_report **closed)
{
    struct kiln_faults *faults = &queue->faults;
    struct kiln_report *report = faults->open;
    prune(queue);
    const bool is_mirror_full = faults->closed_count >= SLOTS;
    struct kiln_fault *landing = is_mirror_full ? &report->fault : &faults->mirrored[faults->slot];
    cl_event read = NULL;
    KILN_TRY(CL_CHECKED(EnqueueReadBuffer, queue->handle, faults->ring, CL_FALSE,
                        faults->slot * sizeof *landing, sizeof *landing, landing, 0, NULL, &read));
    report->landing = is_mirror_full ? NULL : landing;
    report->read = read;
    faults->closed_count++;
    *(faults->last ? &faults->last->next : &faults->closed) = report;
    faults->last = report;
    faults->open = NULL;
    faults->is_used = false;
    faults->slot++;
    if (closed) {
        kiln_retain(report);
        *closed = report;
    }
    // So that the next run need not allocate. If this fails, that run tries again.
    kiln_faults_reserve(queue);
    return KILN_OK;
}

kiln_status kiln_faults_close(kiln_queue *queue, struct kiln_report **closed)
{
    if (!queue->faults.ring) {
        return KILN_OK;
    }
    pthread_mutex_lock(&queue->arena_lock);
    const kiln_status status = queue->faults.is_used ? close_slot(queue, closed) : KILN_OK;
    pthread_mutex_unlock(&queue->arena_lock);
    return status;
}

static kiln_status list_closed(const struct kiln_faults *faults, struct kiln_report ***list)
{
    if (!faults->closed) {
        return KILN_OK;
    }
    struct kiln_report **items = calloc(faults->closed_count + 1, sizeof(struct kiln_report *));
    if (!items) {
        return KILN_NO_MEMORY();
    }
    *list = items;
    for (struct kiln_report *report = faults->closed; report; report = report->next) {
        kiln_retain(report);
        *items++ = report;
    }
    return KILN_OK;
}

kiln_status kiln_faults_list_untold(kiln_queue *queue, struct kiln_report ***list)
{
    *list = NULL;
    if (!queue->faults.ring) {
        return KILN_OK;
    }
    pthread_mutex_lock(&queue->arena_lock);
    prune(queue);
    const kiln_status status = list_closed(&queue->faults, list);
    pthread_mutex_unlock(&queue->arena_lock);
    return status;
}

kiln_status kiln_reports_check(kiln_context *context, struct kiln_report *const *list)
{
    for (; list && *list; list++) {
        KILN_TRY((*list)->is_told ? KILN_OK : kiln_report_check(context, *list));
    }
    return KILN_OK;
}

void kiln_reports_free(struct kiln_report **list)
{
    for (size_t at = 0; list && list[at]; at++) {
        kiln_report_release(list[at]);
    }
    free(list);
}

kiln_status kiln_faults_check(kiln_queue *queue)
{
    if (!queue->faults.ring) {
        return KILN_OK;
    }
    pthread_mutex_lock(&queue->arena_lock);
    const kiln_status status = kiln_report_check(queue->context, prune(queue));
    pthread_mutex_unlock(&queue->arena_lock);
    return status;
}

void kiln_faults_free(kiln_queue *queue)
{
    struct kiln_faults *faults = &queue->faults;
    while (faults->closed) {
        struct kiln_report *report = faults->closed;
        faults->closed = report->next;
        holds_fault(queue->context, report); // Its outputs may outlive the mirror.
        kiln_report_release(report);
    }
    kiln_report_release(faults->open);
    if (faults->mirror) {
        kiln_buffer_unpin(queue->handle, faults->mirror, faults->mirrored);
    }
    if (faults->ring) {
        CL(ReleaseMemObject)(faults->ring);
    }
}
