#include "engines/tests.h"
#include "reference/judge.h"

bool op_is(const kiln_op *op, const char *name)
{
    return strcmp(op->name, name) == 0;
}

int32_t from_start(int32_t axis, int32_t rank)
{
    return axis < 0 ? axis + rank : axis;
}

unsigned axis_mask(const kiln_op *op, int32_t rank)
{
    unsigned mask = op->flags & KILN_ALL_AXES ? (1U << rank) - 1 : 0;
    for (size_t i = 0; i < op->axis_count; i++) {
        mask |= 1U << from_start(op->axes[i], rank);
    }
    return mask;
}

kiln_desc broadcast_shape(const kiln_desc *const *inputs, size_t input_count)
{
    kiln_desc result = kiln_desc_make(KILN_NO_TYPE, 0, NULL);
    for (size_t i = 0; i < input_count; i++) {
        while (result.rank < inputs[i]->rank) {
            result.shape[result.rank++] = 1;
        }
    }
    for (size_t i = 0; i < input_count; i++) {
        for (int32_t axis = 0; axis < inputs[i]->rank; axis++) {
            if (inputs[i]->shape[axis] != 1) {
                result.shape[result.rank - inputs[i]->rank + axis] = inputs[i]->shape[axis];
            }
        }
    }
    return result;
}

kiln_desc broadcast_output(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count)
{
    (void)op;
    return broadcast_shape(inputs, input_count);
}

kiln_desc trial_shape(const trial *self)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    for (size_t i = 0; i < self->input_count; i++) {
        inputs[i] = &self->inputs[i].desc;
    }
    return broadcast_shape(inputs, self->input_count);
}

kiln_desc reference_output(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count,
                           kiln_type type)
{
    kiln_desc output = engine_of(op->name)->output_shape(op, inputs, input_count);
    output.type = type;
    if (is_class(type, CLASS_QUANTISED)) {
        output.step = 1;
        for (size_t i = input_count; i-- > 0;) {
            if (is_class(inputs[i]->type, CLASS_QUANTISED)) {
                output.step = inputs[i]->step;
                output.zero_point = inputs[i]->zero_point;
            }
        }
    }
    return output;
}

bool reference_accepts(trial *self)
{
    return element_count(&self->output->desc) == 0 || engine_of(self->op.name)->judge(self);
}
