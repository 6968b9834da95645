#include "engines/move/reference.h"

// The axis of the input that becomes `axis` of permute's output.
static int32_t permuted_axis(const kiln_op *op, int32_t rank, int32_t axis)
{
    return op->axis_count ? from_start(op->axes[axis], rank) : rank - 1 - axis;
}

kiln_desc moved_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count)
{
    (void)input_count;
    kiln_desc output = broadcast_shape(inputs, 1);
    for (int32_t axis = 0; op_is(op, "permute") && axis < output.rank; axis++) {
        output.shape[axis] = inputs[0]->shape[permuted_axis(op, output.rank, axis)];
    }
    return output;
}

static unsigned axes_from_tensor(const array *axes, int32_t rank, bool innermost_first)
{
    unsigned mask = 0;
    for (int64_t i = 0; i < element_count(&axes->desc); i++) {
        const int64_t entry = (int64_t)array_stored(axes, i);
        const int64_t axis = entry < 0 ? entry + rank : entry;
        if (axis >= 0 && axis < rank) {
            mask |= 1U << (innermost_first ? rank - 1 - axis : axis);
        }
    }
    return mask;
}

static unsigned reversed_axes(const trial *self)
{
    const int32_t rank = self->output->desc.rank;
    if (!op_is(&self->op, "reverse")) {
        return 0;
    }
    if (self->input_count == 1) {
        return axis_mask(&self->op, rank);
    }
    return axes_from_tensor(&self->inputs[1], rank, self->op.flags & KILN_INNERMOST_FIRST);
}

bool judge_move(trial *self)
{
    const array *input = &self->inputs[0];
    const kiln_desc *output = &self->output->desc;
    const unsigned reversed = reversed_axes(self);
    const bool permutes = op_is(&self->op, "permute");
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        int64_t source[KILN_MAX_RANK] = {0};
        for (int32_t axis = 0; axis < output->rank; axis++) {
            source[permutes ? permuted_axis(&self->op, output->rank, axis) : axis] =
                reversed >> axis & 1 ? output->shape[axis] - 1 - index[axis] : index[axis];
        }
        const int64_t from = array_position(input, output->rank, source);
        if (!judge_bits(self, position++, array_element(input, from))) {
            return false;
        }
    } while (next_index(output, EVERY_AXIS, index));
    return true;
}
