// A trace says what each launch of one run did, and how long the device took over it.
#ifndef KILN_TRACE_H
#define KILN_TRACE_H

#include <kiln/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_trace kiln_trace;

// Runs the plan once, after the work on `queue`, and waits for it. A driver may do part of its
// loading in a kernel's first launch, so trace a plan that has run before.
KILN_API kiln_status kiln_plan_trace(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                                     size_t input_count, kiln_tensor *const *outputs,
                                     size_t output_count, kiln_trace **trace);

// The strings live as long as the trace. A runner's trace also has an entry where it waits for a
// size: its strategy is "wait", and it has no kernel and no time.
typedef struct kiln_launch_info {
    const char *node;   // Its label in the pipeline, or else the op's name.
    const char *origin; // The node's manifest line, such as "app.lua:12". May be empty.
    const char *kernel;
    const char *strategy;
    const char *reason; // Why it fell back to the general strategy. Empty if it did not.
    double start;       // In seconds, from the start of the first launch.
    double seconds;
    uint64_t bytes; // Its share of what the node must read and write.
    double flops;   // Its share of a product's or an attention's arithmetic. Otherwise 0.
} kiln_launch_info;

KILN_API kiln_status kiln_trace_get_count(const kiln_trace *trace, size_t *launch_count);

KILN_API kiln_status kiln_trace_get_launch(const kiln_trace *trace, size_t index,
                                           kiln_launch_info *info, size_t info_size);

typedef enum kiln_trace_format {
    KILN_TRACE_TABLE = 0, // A line for each launch, to read.
    KILN_TRACE_CHROME = 1 // JSON in Chrome's trace format, which Perfetto opens.
} kiln_trace_format;

// As with snprintf, at most `capacity` bytes are written, the last a NUL, and `length` receives the
// whole text's length. `text` may be null if `capacity` is 0.
KILN_API kiln_status kiln_trace_get_text(const kiln_trace *trace, kiln_trace_format format,
                                         char *text, size_t capacity, size_t *length);

KILN_API kiln_status kiln_trace_destroy(kiln_trace *trace);

#ifdef __cplusplus
}
#endif

#endif
