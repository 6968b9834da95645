// The calls that plan and run in one step.
#include "tensor/tensor.h"

#include <kiln/plan.h>

static kiln_status list_descs(kiln_tensor *const *tensors, size_t count, const char *what,
                              const kiln_desc **descs)
{
    if (count > KILN_MAX_PORTS) {
        return KILN_INVALID("%zu %s were given; the limit is %d for a pipeline, and %d for an op",
                            count, what, KILN_MAX_PORTS, KILN_MAX_INPUTS);
    }
    for (size_t at = 0; at < count; at++) {
        KILN_TRY(tensors ? KILN_OK : KILN_INVALID("the list of %s is null", what));
        KILN_TRY(kiln_check_handle(tensors[at], KILN_KIND_TENSOR));
        descs[at] = &tensors[at]->geometry.desc;
    }
    return KILN_OK;
}

kiln_status kiln_run_multi(kiln_queue *queue, const kiln_op *op, kiln_tensor *const *inputs,
                           size_t input_count, kiln_tensor *const *outputs, size_t output_count)
{
    const kiln_desc *input_descs[KILN_MAX_PORTS];
    const kiln_desc *output_descs[KILN_MAX_PORTS];
    kiln_plan *plan = NULL;
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(list_descs(outputs, output_count, "outputs", output_descs));
    KILN_TRY(list_descs(inputs, input_count, "inputs", input_descs));
    KILN_TRY(kiln_plan_create_multi(queue->context, op, input_descs, input_count, output_descs,
                                    output_count, &plan));
    const kiln_status status =
        kiln_plan_run_multi(plan, queue, inputs, input_count, outputs, output_count);
    kiln_plan_destroy(plan);
    return status;
}

kiln_status kiln_run(kiln_queue *queue, const kiln_op *op, kiln_tensor *const *inputs,
                     size_t input_count, kiln_tensor *output)
{
    return kiln_run_multi(queue, op, inputs, input_count, &output, 1);
}

kiln_status kiln_reverse(kiln_queue *queue, kiln_tensor *input, const int32_t *axes,
                         size_t axis_count, kiln_tensor *output)
{
    kiln_op op = kiln_op_make("reverse");
    op.axes = axes;
    op.axis_count = axis_count;
    return kiln_run(queue, &op, &input, 1, output);
}

kiln_status kiln_mul(kiln_queue *queue, kiln_tensor *a, kiln_tensor *b, kiln_ratio scale,
                     kiln_rounding rounding, kiln_overflow overflow, kiln_tensor *output)
{
    kiln_tensor *const inputs[] = {a, b};
    kiln_op op = kiln_op_make("mul");
    op.scale = scale;
    op.rounding = rounding;
    op.overflow = overflow;
    return kiln_run(queue, &op, inputs, 2, output);
}

kiln_status kiln_reduce(kiln_queue *queue, const char *name, kiln_tensor *input,
                        const int32_t *axes, size_t axis_count, uint32_t flags, kiln_tensor *output)
{
    kiln_op op = kiln_op_make(name);
    op.axes = axes;
    op.axis_count = axis_count;
    op.flags = flags;
    return kiln_run(queue, &op, &input, 1, output);
}

kiln_status kiln_fill_border(kiln_queue *queue, kiln_tensor *tensor, int64_t width,
                             kiln_border_mode mode, kiln_scalar value)
{
    KILN_TRY(kiln_check_handle(tensor, KILN_KIND_TENSOR));
    kiln_op op = kiln_op_make("fill_border");
    for (int32_t axis = 0; axis < tensor->geometry.desc.rank; axis++) {
        op.before[axis] = width;
        op.after[axis] = width;
    }
    op.mode = mode;
    op.value = value;
    return kiln_run(queue, &op, NULL, 0, tensor);
}
