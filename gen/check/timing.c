#include "check/trial.h"
#include "support/stopwatch.h"
#include "tensor/tensor.h"

#include <kiln/plan.h>

// The operands, and then the two sides of the copy.
struct bench {
    kiln_queue *queue;
    kiln_plan *plan;
    size_t input_count;
    kiln_tensor *tensors[KILN_MAX_OPERANDS + 2];
    size_t tensor_count;
};

static kiln_status add_zeros(struct bench *bench, const kiln_desc *desc)
{
    kiln_tensor **tensor = &bench->tensors[bench->tensor_count];
    void *storage = NULL;
    KILN_TRY(kiln_tensor_create(bench->queue->context, desc, tensor));
    bench->tensor_count++;
    KILN_TRY(kiln_tensor_map(*tensor, bench->queue, KILN_WRITE, &storage));
    memset(storage, 0, (size_t)(*tensor)->geometry.layout.bytes);
    return kiln_tensor_unmap(*tensor, bench->queue);
}

static kiln_status run_call(const void *work)
{
    const struct bench *bench = work;
    return kiln_plan_run(bench->plan, bench->queue, bench->tensors + 1, bench->input_count,
                         bench->tensors[0]);
}

static kiln_status run_copy(const void *work)
{
    const struct bench *bench = work;
    kiln_tensor *const *sides = bench->tensors + bench->tensor_count - 2;
    return CL_CHECKED(EnqueueCopyBuffer, bench->queue->handle, sides[0]->memory->handle,
                      sides[1]->memory->handle, 0, 0, (size_t)sides[0]->geometry.layout.bytes, 0,
                      NULL, NULL);
}

static kiln_status compare(struct bench *bench, const struct drawn *drawn, double *share)
{
    int64_t traffic = 0;
    for (size_t at = 0; at <= bench->input_count; at++) {
        KILN_TRY(add_zeros(bench, &drawn->descs[at]));
        traffic += drawn->call.operands[at].count * drawn->call.operands[at].element_size;
    }
    const kiln_desc side = kiln_desc_make(KILN_U8, 1, (int64_t[]){traffic / 2});
    KILN_TRY(add_zeros(bench, &side));
    KILN_TRY(add_zeros(bench, &side));
    KILN_TRY(kiln_plan_create(bench->queue->context, &drawn->op, drawn->inputs, bench->input_count,
                              drawn->descs, &bench->plan));
    double copy_seconds = 0;
    double call_seconds = 0;
    KILN_TRY(time_queued(bench->queue, run_copy, bench, &copy_seconds));
    KILN_TRY(time_queued(bench->queue, run_call, bench, &call_seconds));
    *share = copy_seconds / call_seconds;
    return KILN_OK;
}

kiln_status time_call(kiln_context *context, const struct drawn *drawn, double *share)
{
    struct bench bench = {.queue = context->default_queue, .input_count = drawn->call.input_count};
    const kiln_status status = compare(&bench, drawn, share);
    if (bench.plan) {
        kiln_plan_destroy(bench.plan);
    }
    while (bench.tensor_count > 0) {
        kiln_tensor_destroy(bench.tensors[--bench.tensor_count]);
    }
    return status;
}
