// Random calls of the ops that copy bits.
#include "support/draw.h"
#include "support/layout.h"
#include "support/random.h"

// Types of one size share their kernels, so a signature stands for all of them.
static kiln_type draw_type_like(kiln_type listed)
{
    for (;;) {
        const kiln_type type = (kiln_type)random_between(FIRST_TYPE, LAST_TYPE);
        if (facts_of(type)->size == facts_of(listed)->size) {
            return type;
        }
    }
}

static void draw_axes_tensor(call *self)
{
    static number entries[4];
    const kiln_type type = one_in(2) ? KILN_I32 : KILN_U32;
    const int64_t reach = self->inputs[0].desc.rank + 1;
    for (size_t i = 0; i < COUNT(entries); i++) {
        const int64_t entry = one_in(10) ? INT32_MIN : random_between(-reach, reach);
        entries[i] = wrap_to(type, (uint64_t)entry);
    }
    call_input(self, DESC(type, random_between(0, 4)))->values =
        (value_list){entries, COUNT(entries)};
    self->op.flags = one_in(2) ? KILN_INNERMOST_FIRST : 0;
}

static void draw_reversed_axes(call *self, const aim *target, int32_t rank)
{
    const unsigned mask = draw_axis_mask(target, rank);
    if (mask == (1U << rank) - 1 && one_in(2)) {
        self->op.flags = KILN_ALL_AXES;
        return;
    }
    draw_axis_list(self, mask, rank);
    if (one_in(4)) {
        draw_axis_list(self, mask & (unsigned)random_bits(), rank);
    }
}

void draw_move(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    const kiln_desc whole = draw_typed(shape, draw_type_like(types->output));
    operand *input = call_input(self, whole);
    input->data = DATA_BITS;
    if (op_is(&self->op, "copy")) {
        if ((target->traits & BROADCAST) || one_in(4)) {
            input->desc = quantised(draw_broadcast(whole), whole.step, whole.zero_point);
        }
        self->output.desc = whole;
        return;
    }
    if (op_is(&self->op, "permute")) {
        draw_axis_list(self, one_in(8) ? 0 : EVERY_AXIS, shape.rank);
    } else if (target->axes == ANY_AXES && one_in(4)) {
        draw_axes_tensor(self);
    } else {
        draw_reversed_axes(self, target, shape.rank);
    }
    call_output(self, whole.type);
}

static void draw_border(kiln_op *op, const aim *target, const kiln_desc *data)
{
    const bool is_border = op_is(op, "fill_border");
    const kiln_border_mode last = is_border ? KILN_BORDER_UNDEFINED : KILN_BORDER_SYMMETRIC;
    if (element_count(data) > 0) {
        op->mode = (kiln_border_mode)random_between(KILN_BORDER_CONSTANT, last);
    }
    const unsigned mask = draw_axis_mask(target, data->rank) |
                          (data->rank > 3 ? 0 : draw_axis_mask(target, data->rank));
    const int64_t most = data->rank > 3 ? 2 : 7;
    for (int32_t axis = 0; axis < data->rank; axis++) {
        if (mask >> axis & 1) {
            const bool is_wide = axis == data->rank - 1 && element_count(data) < 2000 && one_in(3);
            op->before[axis] = random_between(0, is_wide ? 10 * most : most);
            op->after[axis] = random_between(0, is_wide ? 10 * most : most);
        }
    }
}

void draw_pad(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    const kiln_desc data = draw_typed(shape, draw_type_like(types->output));
    if (!op_is(&self->op, "fill")) {
        draw_border(&self->op, target, &data);
    }
    if (self->op.mode == KILN_BORDER_CONSTANT) {
        self->op.value = draw_constant(data.type);
    }
    if (op_is(&self->op, "pad")) {
        call_input(self, data)->data = DATA_BITS;
        call_output(self, data.type);
        return;
    }
    self->output = (operand){.desc = data, .data = DATA_BITS};
    if (op_is(&self->op, "fill_border")) {
        draw_padding(&self->output.desc);
    }
}
