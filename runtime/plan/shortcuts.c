// The calls that plan and run in one step.
#include "tensor/tensor.h"

#include <kiln/plan.h>

kiln_status kiln_run(kiln_queue *queue, const kiln_op *op, kiln_tensor *const *inputs,
                     size_t input_count, kiln_tensor *output)
{
    const kiln_desc *descs[KILN_MAX_INPUTS] = {0};
    kiln_plan *plan = NULL;
    KILN_TRY(kiln_check_handle(queue, KILN_KIND_QUEUE));
    KILN_TRY(kiln_check_handle(output, KILN_KIND_TENSOR));
    for (size_t at = 0; at < input_count && at < KILN_MAX_INPUTS; at++) {
        KILN_TRY(kiln_check_pointer(inputs, "the list of inputs"));
        KILN_TRY(kiln_check_handle(inputs[at], KILN_KIND_TENSOR));
        descs[at] = &inputs[at]->geometry.desc;
    }
    KILN_TRY(
        kiln_plan_create(queue->context, op, descs, input_count, &output->geometry.desc, &plan));
    const kiln_status status = kiln_plan_run(plan, queue, inputs, input_count, output);
    kiln_plan_destroy(plan);
    return status;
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
