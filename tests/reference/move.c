// The ops that copy bits.
#include "reference/judge.h"

#include <inttypes.h>
#include <stdio.h>

static bool judge_bits(trial *self, int64_t position, const void *expected)
{
    const size_t size = facts_of(self->output->desc.type)->size;
    uint64_t actual_bits = 0;
    uint64_t expected_bits = 0;
    memcpy(&actual_bits, array_element(self->output, position), size);
    memcpy(&expected_bits, expected, size);
    if (actual_bits != expected_bits) {
        snprintf(self->complaint, sizeof self->complaint,
                 "element %" PRId64 " has bits %" PRIx64 ", not %" PRIx64, position, actual_bits,
                 expected_bits);
    }
    return actual_bits == expected_bits;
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
