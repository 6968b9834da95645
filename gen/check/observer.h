// Runs a probe in a worker process, and stops at each node to show its results.
#ifndef KILN_GEN_CHECK_OBSERVER_H
#define KILN_GEN_CHECK_OBSERVER_H

#include "probe/probe.h"

struct node_result {
    const kiln_plan *plan;
    const struct kiln_result_place *place;
    const struct kiln_launch *fast; // The node's first launch of a fast kernel, or null.
    bool is_in_use;    // By the launch at hand. Before its first use, its memory may be an input's.
    uint8_t *elements; // Dense. What is left here goes back to the device.
    size_t bytes;
};

typedef kiln_status result_visitor(void *user, const struct node_result *result);

// Any of the functions may be null.
struct observer {
    result_visitor *before_node;
    result_visitor *after_node;
    void (*after_launch)(void *user, const struct kiln_kernel *kernel);
    struct kiln_probe_reader after_step;
    bool judges_all; // Any kernel counts as fast.
    void *user;
};

kiln_status run_observed(kiln_context *context, const struct kiln_probe *probe,
                         struct observer observer);

#endif
