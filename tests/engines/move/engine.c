// Random reversals, permutations and copies.
#include "engines/move/reference.h"
#include "support/draw.h"
#include "support/random.h"

#define THREE_GROUPS (AXIS(0) | AXIS(2) | AXIS(4))
#define FOUR_GROUPS (THREE_GROUPS | AXIS(6))

static const aim aims[] = {
    {ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {3, {{1, 9}, {2, 100}, {2, 700}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {1, {{1, 300000}}, ANY_AXES, PLAIN},
    {2, {{2, 700}, {8, 5000}}, ANY_AXES, PLAIN},
    {3, {{1, 5}, {16, 300}, {16, 300}}, ANY_AXES, PLAIN},
    {5, {{2, 20}, {2, 20}, {2, 20}, {2, 20}, {2, 20}}, ANY_AXES, PLAIN},
    {3, {{1, 40}, {8, 2000}, {3, 3}}, ANY_AXES, PLAIN},
    {3, {{1, 40}, {8, 2000}, {4, 4}}, ANY_AXES, PLAIN},
    {3, {{3, 4}, {1, 40}, {8, 2000}}, ANY_AXES, PLAIN},
    {3, {{1, 4}, {1, 40}, {16, 2000}}, ANY_AXES, PIXELS},
    {3, {{2, 9}, {2, 9}, {16, 700}}, AXIS(0) | AXIS(2), PLAIN},
    {5, {{2, 3}, {2, 3}, {2, 3}, {2, 3}, {16, 300}}, THREE_GROUPS, PLAIN},
    {6, {{2, 3}, {2, 3}, {2, 3}, {2, 3}, {2, 3}, {16, 200}}, THREE_GROUPS, PLAIN},
    {7, {{2, 3}, {2, 2}, {2, 3}, {2, 2}, {2, 3}, {2, 2}, {16, 150}}, FOUR_GROUPS, PLAIN},
    {8, {{2, 3}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 3}, {16, 100}}, FOUR_GROUPS, PLAIN},
};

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

static void draw(call *self, const signature *types, const aim *target, kiln_desc shape)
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

static bool has_op(const char *name)
{
    return strcmp(name, "reverse") == 0 || strcmp(name, "permute") == 0 ||
           strcmp(name, "copy") == 0;
}

const engine_tests move_tests = {
    .name = "move",
    .has_op = has_op,
    .aims = aims,
    .aim_count = COUNT(aims),
    .draw = draw,
    .output_shape = moved_shape,
    .judge = judge_move,
};
