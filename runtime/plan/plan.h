#ifndef KILN_PLAN_PLAN_H
#define KILN_PLAN_PLAN_H

#include "recipe/recipe.h"
#include "tensor/tensor.h"

#include <kiln/plan.h>

// An OpenCL buffer, and the element of it at which one of the recipe's buffers starts.
struct kiln_place {
    cl_mem buffer;
    uint64_t serial;
    int64_t origin;
};

// The bytes that one of a run's tensors lies within.
struct kiln_span {
    uintptr_t space;
    uint64_t start;
    uint64_t end;
    const kiln_tensor *tensor;
    size_t buffer;
};

// A kernel object and the arguments that it holds, so that a run sets only those that changed.
struct kiln_binding {
    const struct kiln_kernel *record;
    cl_kernel handle;
    const struct kiln_launch *launch; // Null if nothing is known to be set.
    uint64_t serials[KILN_MAX_OPERANDS];
    int64_t origins[KILN_MAX_OPERANDS];
    uint64_t params[KILN_MAX_PARAMS];
};

struct kiln_plan {
    struct kiln_object object;
    kiln_context *context;
    const struct kiln_loaded_bundle *loaded;
    struct kiln_recipe recipe;
    const struct kiln_constant *constants; // By the pipeline's node.
    struct kiln_draws draws;               // Of its next run.
    struct kiln_binding *bindings;
    size_t binding_count;
    uint32_t *binding_of;      // For each launch.
    struct kiln_place *places; // For each buffer, during a run.
    struct kiln_span *spans;   // For each input and output, too.
};

// A request for a pipeline may leave its outputs null. They are then dense.
kiln_status kiln_plan_open(kiln_context *context, const struct kiln_request *request,
                           kiln_plan **plan);

// The tensors of one run.
struct kiln_run_tensors {
    kiln_tensor *const *inputs;
    size_t input_count;
    kiln_tensor *const *outputs;
    size_t output_count;
};

// Checks the caller's tensors, and notes where each is.
kiln_status kiln_plan_place_tensors(kiln_plan *plan, const kiln_queue *queue,
                                    const struct kiln_run_tensors *given);

// Runs the plan with the queue's arena. Its launches go to `timed` if that is not null, and then
// each leaves an event in `events` and the call waits for them.
kiln_status kiln_plan_enqueue(kiln_plan *plan, kiln_queue *queue,
                              const struct kiln_run_tensors *tensors, cl_command_queue timed,
                              cl_event *events);

#endif
