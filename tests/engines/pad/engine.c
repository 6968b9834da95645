// Random pads and borders. fill is judged here too, as a border around nothing.
#include "engines/pad/reference.h"
#include "support/draw.h"
#include "support/layout.h"
#include "support/random.h"

static const aim aims[] = {
    {ANY_RANK, {{0, 0}}, ANY_AXES, ANY_LAYOUT},
    {3, {{1, 5}, {1, 40}, {1, 200}}, ANY_AXES, ANY_LAYOUT},
    {6, {{2, 3}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 3}}, ANY_AXES, ANY_LAYOUT},
    {4, {{1, 40}, {2, 200}, {2, 9}, {1, 5}}, ANY_AXES, PLAIN},
    {5, {{2, 4}, {2, 5}, {1, 4}, {2, 9}, {2, 70}}, ANY_AXES, PLAIN},
    {3, {{1, 9}, {2, 90}, {300, 900}}, ANY_AXES, PLAIN},
    {1, {{1, 200000}}, ANY_AXES, PLAIN},
    {3, {{1, 3}, {1, 200}, {16, 5000}}, ANY_AXES, PLAIN},
    {3, {{1, 100}, {2, 700}, {3, 4}}, AXIS(0) | AXIS(1), PLAIN},
};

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

static void draw(call *self, const signature *types, const aim *target, kiln_desc shape)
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

static bool has_op(const char *name)
{
    return strcmp(name, "pad") == 0 || strcmp(name, "fill_border") == 0 ||
           strcmp(name, "fill") == 0;
}

const engine_tests pad_tests = {
    .name = "pad",
    .has_op = has_op,
    .aims = aims,
    .aim_count = COUNT(aims),
    .draw = draw,
    .output_shape = padded_shape,
    .judge = judge_pad,
};
