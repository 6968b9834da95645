// A queue runs work in order, asynchronously. Queues and events are safe to share between threads.
#ifndef KILN_QUEUE_H
#define KILN_QUEUE_H

#include <kiln/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_queue kiln_queue;
typedef struct kiln_event kiln_event;

// The default queue belongs to the context, so do not destroy it. It is valid as long as the
// context, or any object made from the context, lives.
KILN_API kiln_status kiln_context_get_queue(kiln_context *context, kiln_queue **queue);

KILN_API kiln_status kiln_queue_create(kiln_context *context, kiln_queue **queue);

// Waits for the queue's work first.
KILN_API kiln_status kiln_queue_destroy(kiln_queue *queue);

// Starts the queued work without waiting for it.
KILN_API kiln_status kiln_queue_flush(kiln_queue *queue);

// Waits until all queued work is done. Gives KILN_BAD_DATA, once, if a run met a bad index.
KILN_API kiln_status kiln_queue_finish(kiln_queue *queue);

// Makes an event that completes when the work queued so far is done.
KILN_API kiln_status kiln_queue_record(kiln_queue *queue, kiln_event **event);

// Holds back later work on the queue until the event completes. The host does not wait.
KILN_API kiln_status kiln_queue_wait(kiln_queue *queue, kiln_event *event);

// Blocks the calling thread until the event completes. It may give KILN_BAD_DATA too.
KILN_API kiln_status kiln_event_wait(kiln_event *event);

KILN_API kiln_status kiln_event_destroy(kiln_event *event);

#ifdef __cplusplus
}
#endif

#endif
