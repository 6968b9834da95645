#ifndef KILN_PLAN_TRACE_H
#define KILN_PLAN_TRACE_H

#include "bundle/bundle.h"

#include <kiln/trace.h>

struct kiln_trace {
    struct kiln_object object;
    kiln_bundle *bundle; // It owns the launches' strings, apart from their reasons.
    const char *name;
    kiln_launch_info *launches;
    size_t launch_count;
};

#endif
