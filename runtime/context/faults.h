// Brings the bad data that a kernel met to the host. A run pays nothing for it, and a wait pays
// one small read, which it overlaps with its own work.
//
// A queue's kernels write to one slot of a ring. A wait, or an event, closes the slot: it queues
// the read, and moves later runs to the next one.
#ifndef KILN_CONTEXT_FAULTS_H
#define KILN_CONTEXT_FAULTS_H

#include "context/context.h"

// What the runs between two waits met. The queue, events and outputs share it.
struct kiln_report {
    struct kiln_object object;
    struct kiln_report *next;         // Among the queue's closed ones.
    _Atomic(cl_event) read;           // Null while it is open.
    const struct kiln_fault *landing; // Its place in the mirror, until that is copied to `fault`.
    struct kiln_fault fault;
    atomic_bool is_told;
};

// Null does nothing.
void kiln_report_release(struct kiln_report *report);

// Fails if the report is closed and holds a fault. It waits for the read.
kiln_status kiln_report_check(kiln_context *context, struct kiln_report *report);

// With arena_lock held: gives the queue its ring, and an open report.
kiln_status kiln_faults_reserve(kiln_queue *queue);

// Closes the open report, if a run has used it. `closed` may be null, or receives a reference to
// that report or null.
kiln_status kiln_faults_close(kiln_queue *queue, struct kiln_report **closed);

// The closed reports that may still have something to tell, oldest first, in a list that ends in
// null. The list itself is null if there are none.
kiln_status kiln_faults_list_untold(kiln_queue *queue, struct kiln_report ***list);

// Fails with the list's first fault that no wait has told.
kiln_status kiln_reports_check(kiln_context *context, struct kiln_report *const *list);

void kiln_reports_free(struct kiln_report **list);

// After a wait for the queue: fails with the first fault that no wait has told.
kiln_status kiln_faults_check(kiln_queue *queue);

// The queue's work must be done.
void kiln_faults_free(kiln_queue *queue);

#endif
