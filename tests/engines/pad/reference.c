#include "engines/pad/reference.h"

kiln_desc padded_shape(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count)
{
    kiln_desc output = broadcast_shape(inputs, input_count);
    for (int32_t axis = 0; axis < output.rank; axis++) {
        output.shape[axis] += op->before[axis] + op->after[axis];
    }
    return output;
}

// Bounces an index off the ends until it is inside. Gives -1 where the constant goes.
static int64_t source_index(kiln_border_mode mode, int64_t index, int64_t extent)
{
    const int64_t repeats_edge = mode == KILN_BORDER_SYMMETRIC;
    while (index < 0 || index >= extent) {
        if (mode == KILN_BORDER_CONSTANT) {
            return -1;
        }
        if (mode == KILN_BORDER_REPLICATE || extent == 1) {
            return index < 0 ? 0 : extent - 1;
        }
        index = index < 0 ? -index - repeats_edge : 2 * (extent - 1) - index + repeats_edge;
    }
    return index;
}

static void store_constant(kiln_type type, kiln_scalar value, unsigned char *element)
{
    number_store(type, element, scalar_value(value));
    if (value.kind == KILN_SCALAR_COMPLEX) {
        number_store(KILN_F32, element + sizeof(float), value.as.parts[1]);
    }
}

bool judge_pad(trial *self)
{
    const array *input = &self->inputs[0];
    const kiln_desc *output = &self->output->desc;
    unsigned char constant[sizeof(uint64_t)] = {0};
    store_constant(output->type, self->op.value, constant);
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        int64_t source[KILN_MAX_RANK] = {0};
        bool copied = self->input_count > 0;
        for (int32_t axis = 0; copied && axis < output->rank; axis++) {
            source[axis] = source_index(self->op.mode, index[axis] - self->op.before[axis],
                                        input->desc.shape[axis]);
            copied = source[axis] >= 0;
        }
        const unsigned char *expected =
            copied ? array_element(input, array_position(input, output->rank, source)) : constant;
        if (!judge_bits(self, position++, expected)) {
            return false;
        }
    } while (next_index(output, EVERY_AXIS, index));
    return true;
}

static int64_t clipped(const kiln_op *op, int64_t width, int64_t padding)
{
    if (op->mode == KILN_BORDER_UNDEFINED) {
        return 0;
    }
    return width < padding ? width : padding;
}

kiln_op border_as_pad(const kiln_op *op, const kiln_desc *tensor)
{
    kiln_op pad = *op;
    pad.name = "pad";
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        pad.before[axis] = clipped(op, op->before[axis], tensor->pad_before[axis]);
        pad.after[axis] = clipped(op, op->after[axis], tensor->pad_after[axis]);
    }
    return pad;
}
