// Runs a pipeline whose sizes come from the device, or that loops, as one plan after another.
#ifndef KILN_RUNNER_SEGMENTS_H
#define KILN_RUNNER_SEGMENTS_H

#include "pipeline/pipeline.h"
#include "runner/runner.h"

// A runner has one for its pipeline, and one for the body of each loop that it has reached.
struct kiln_segments {
    kiln_runner *runner;
    struct kiln_pipeline pipeline;
    uint32_t depth;
    kiln_plan_cache *plans;

    // What each of a run's plans is given.
    kiln_attr *sizes;
    struct kiln_param_value *params;
    struct kiln_progress progress;
    size_t host_read_count; // The first of its reads, which came from inputs on the host.

    // By value.
    kiln_tensor **tensors; // Of an input, or of a value that is held.
    struct kiln_port_memory *memories;
    struct kiln_segments **bodies;

    const kiln_desc **descs;
    kiln_tensor **operands;           // Of one plan.
    struct kiln_port_memory *outputs; // Those that a body's next trip writes.
};

// segments.c

kiln_status kiln_segments_create(kiln_runner *runner, const struct kiln_pipeline_record *record,
                                 uint32_t depth, struct kiln_segments **made);

// Null does nothing.
void kiln_segments_free(struct kiln_segments *it);

// Starts a run of the runner's own pipeline, once its inputs have their tensors.
kiln_status kiln_segments_begin(struct kiln_segments *it, const kiln_op *op);

// Runs every segment but the last, and gives that one's plan. A null op repeats the sizes.
kiln_status kiln_segments_advance(struct kiln_segments *it, const kiln_op *op, kiln_plan **last);

kiln_status kiln_segments_run(struct kiln_segments *it, kiln_plan *plan,
                              kiln_tensor *const *outputs);

kiln_status kiln_segments_hold(struct kiln_segments *it, uint32_t value, kiln_tensor *tensor);

// Adds the sizes that the run has read to the last error.
kiln_status kiln_segments_blame(const struct kiln_segments *it, kiln_status status);

// loops.c

// Runs the loop that follows the plan, and holds its results.
kiln_status kiln_loop_run(struct kiln_segments *outer, const kiln_plan *plan);

#endif
