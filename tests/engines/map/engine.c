// Random elementwise ops.
#include "engines/map/reference.h"
#include "reference/formula.h"
#include "support/draw.h"
#include "support/random.h"

static const aim aims[] = {
    {ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {4, {{2, 5}, {2, 5}, {2, 5}, {2, 7}}, ANY_AXES, ANY_LAYOUT},
    {1, {{1, 300}}, ANY_AXES, PLAIN},
    {2, {{1, 9}, {300, 100000}}, ANY_AXES, PLAIN},
    {2, {{2, 300}, {5, 20000}}, ANY_AXES, BROADCAST},
    {3, {{1, 5}, {2, 40}, {16, 700}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {3, {{2, 70}, {2, 200}, {2, 200}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {3, {{2, 90}, {2, 4}, {8, 70}}, ANY_AXES, BROADCAST},
    {2, {{16, 40000}, {3, 4}}, ANY_AXES, BROADCAST},
    {3, {{1, 40}, {2, 700}, {3, 4}}, ANY_AXES, BROADCAST},
    {3, {{1, 4}, {1, 40}, {16, 2000}}, ANY_AXES, BROADCAST | PIXELS},
};

static void draw_inputs(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    const size_t whole =
        one_in(5) && types->input_count > 1 ? SIZE_MAX : random_bits() % types->input_count;
    for (size_t i = 0; i < types->input_count; i++) {
        const bool is_whole = !(target->traits & BROADCAST) || i == whole;
        call_input(self, draw_typed(is_whole ? shape : draw_broadcast(shape), types->inputs[i]));
    }
}

static void draw_scale(kiln_op *op, const signature *types)
{
    const kiln_ratio exact[] = {{1, 1}, {1, 255}, {1, 1 << random_between(1, 15)}, {0.5, 1}};
    const kiln_ratio inexact[] = {{1, 3}, {7, 1000}, {3, 2}, {0.001, 1}, {0, 1}};
    const bool is_integer = is_class(types->output, CLASS_INTEGER);
    const size_t size = is_integer ? facts_of(types->inputs[0])->size : 0;
    if (size < 8 && !one_in(3)) {
        op->scale = size < 4 && one_in(3) ? RANDOM_ITEM(inexact) : RANDOM_ITEM(exact);
    }
    if (is_integer) {
        op->rounding = (kiln_rounding)random_between(KILN_ROUND_HALF_EVEN, KILN_ROUND_ZERO);
        op->overflow = one_in(2) ? KILN_WRAP : KILN_SATURATE;
    }
}

static void draw(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    draw_inputs(self, types, target, shape);
    const data_kind data =
        RANDOM_ITEM(((const data_kind[]){DATA_BITS, DATA_SPECIAL, DATA_MODEST, DATA_MODEST}));
    for (size_t i = 0; i < self->input_count; i++) {
        self->inputs[i].data = data;
    }
    if (op_is(&self->op, "mul")) {
        draw_scale(&self->op, types);
    } else {
        draw_params(self, types);
    }
    draw_output(self, types->output);
}

static bool has_op(const char *name)
{
    const formula *rule = formula_of(name);
    return strcmp(name, "mul") == 0 || (rule && rule->combine == COMBINE_NONE);
}

const engine_tests map_tests = {
    .name = "map",
    .has_op = has_op,
    .aims = aims,
    .aim_count = COUNT(aims),
    .draw = draw,
    .output_shape = broadcast_output,
    .judge = judge_map,
    .works_in_place = true,
};
