#ifndef KILN_RUNNER_RUNNER_H
#define KILN_RUNNER_RUNNER_H

#include "plan/cache.h"

#include <kiln/runner.h>

// The memory that a runner keeps for one input or output. It grows to the largest run's needs.
struct kiln_port_memory {
    kiln_tensor *storage; // Of bytes.
    kiln_tensor *view;    // The storage as the last run saw it.
    void *host;           // Where an output is read to.
    uint64_t host_bytes;
};

struct kiln_runner {
    struct kiln_object object;
    kiln_context *context;
    kiln_queue *queue;
    struct kiln_pipeline pipeline;
    kiln_plan_cache *plans;
    bool has_outputs; // The last run was queued.

    // Each of these has the inputs', and then the outputs'.
    struct kiln_port_memory *memory;
    kiln_tensor **tensors;

    // A run's inputs, in the pipeline's order.
    const kiln_input **given;
    struct kiln_geometry *geometries;
    const kiln_desc **descs;
};

// The number of the input or output that has this name. It is likely to be `guess`.
kiln_status kiln_runner_find_port(const kiln_runner *runner, enum kiln_port_role role,
                                  const char *name, size_t guess, size_t *number);

// What users call an input or an output.
static inline const char *kiln_port_alias(const struct kiln_port *port)
{
    return *port->words ? port->words : port->name;
}

#endif
