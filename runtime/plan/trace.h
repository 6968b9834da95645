#ifndef KILN_PLAN_TRACE_H
#define KILN_PLAN_TRACE_H

#include "plan/plan.h"

#include <kiln/trace.h>

struct kiln_trace {
    struct kiln_object object;
    kiln_bundle *bundle; // It owns the launches' strings, apart from their reasons.
    const char *name;
    kiln_launch_info *launches;
    size_t launch_count;
    size_t wait_count; // They are among the launches.
    uint64_t origin;   // The device's time at the first launch.
};

enum { KILN_MAX_REASON = 1024 };

// Why the launch has a general kernel. It writes nothing for a fast one, or where an op has no
// other.
void kiln_explain_launch(const struct kiln_recipe *recipe, const struct kiln_launch *launch,
                         char reason[KILN_MAX_REASON]);

kiln_status kiln_trace_create(const kiln_plan *plan, kiln_trace **trace);

// Runs the plan, and waits for it.
kiln_status kiln_trace_add_run(kiln_trace *trace, kiln_plan *plan, kiln_queue *queue,
                               const struct kiln_run_tensors *tensors);

kiln_status kiln_trace_add_wait(kiln_trace *trace, const char *label);

#endif
