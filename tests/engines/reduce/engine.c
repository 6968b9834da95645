// Random reductions.
#include "engines/reduce/reference.h"
#include "reference/formula.h"
#include "support/draw.h"
#include "support/random.h"

static const aim aims[] = {
    {ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {4, {{1, 9}, {2, 40}, {1, 9}, {2, 200}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {2, {{1, 300}, {8, 5000}}, AXIS(1), PLAIN},
    {2, {{1, 3}, {20000, 400000}}, AXIS(1), PLAIN},
    {3, {{2, 200}, {1, 5}, {16, 3000}}, AXIS(0) | AXIS(2), BROADCAST},
    {3, {{200, 3000}, {1, 3}, {16, 150}}, AXIS(0) | AXIS(2), BROADCAST | ANY_LAYOUT},
    {3, {{1, 3}, {2, 3000}, {8, 5000}}, AXIS(1), PLAIN},
    {2, {{2, 3000}, {16, 500}}, AXIS(0), BROADCAST},
    {3, {{1, 2}, {100, 100000}, {2, 7}}, AXIS(1), PLAIN},
    {3, {{200, 9000}, {2, 32}, {16, 300}}, AXIS(0), ANY_LAYOUT},
    {4, {{2, 4}, {200, 5000}, {2, 5}, {2, 40}}, AXIS(1), ANY_LAYOUT},
    {3, {{2, 3}, {2, 3}, {20000, 200000}}, AXIS(2), ANY_LAYOUT},
    {2, {{16, 30000}, {2, 17}}, AXIS(1), PLAIN},
    {4, {{16, 3000}, {2, 4}, {1, 4}, {1, 4}}, AXIS(1) | AXIS(2), PLAIN},
};

static data_kind draw_data_for(combine_kind combine)
{
    switch (combine) {
    case COMBINE_PROD:
        return DATA_FACTORS;
    case COMBINE_ANY:
        return DATA_ZEROS;
    case COMBINE_ALL:
        return DATA_NONZERO;
    case COMBINE_MIN:
    case COMBINE_MAX:
    case COMBINE_ARGMIN:
    case COMBINE_ARGMAX:
        return RANDOM_ITEM(((const data_kind[]){DATA_TIES, DATA_TIES, DATA_MODEST, DATA_SPOILED}));
    default:
        return RANDOM_ITEM(
            ((const data_kind[]){DATA_MODEST, DATA_MODEST, DATA_POSITIVE, DATA_SPOILED}));
    }
}

static void draw_reduced_axes(call *self, unsigned mask, int32_t rank, bool is_arg)
{
    const unsigned all = (1U << rank) - 1;
    if (is_arg ? mask == all || mask == 0 : mask == all && one_in(2)) {
        self->op.flags |= KILN_ALL_AXES;
    } else {
        draw_axis_list(self, is_arg ? one_axis_of(mask) : mask, rank);
    }
    if (one_in(2)) {
        self->op.flags |= KILN_KEEP_DIMS;
    }
}

static void draw(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    const combine_kind combine = formula_of(types->op)->combine;
    const bool is_arg = combine == COMBINE_ARGMIN || combine == COMBINE_ARGMAX;
    const bool needs_terms = is_arg || combine == COMBINE_MIN || combine == COMBINE_MAX;
    draw_reduced_axes(self, draw_axis_mask(target, shape.rank), shape.rank, is_arg);

    const kiln_op op = call_op(self);
    int64_t terms = 1;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        if (axis_mask(&op, shape.rank) >> axis & 1) {
            shape.shape[axis] += needs_terms && shape.shape[axis] == 0;
            terms *= shape.shape[axis];
        }
    }
    const data_kind data = draw_data_for(combine);
    const size_t whole = random_bits() % types->input_count;
    for (size_t i = 0; i < types->input_count; i++) {
        const kiln_desc own =
            i == whole || !(target->traits & BROADCAST) ? shape : draw_broadcast(shape);
        operand *input = call_input(self, draw_typed(own, types->inputs[i]));
        input->data = data;
        input->rarity = 2 + (data == DATA_TIES ? terms / 3 : terms);
        if (data == DATA_FACTORS && is_class(types->inputs[i], CLASS_QUANTISED)) {
            input->desc = quantised(input->desc, 0x1p-5F, 64); // So that 1 and -1 have codes.
        }
    }
    draw_params(self, types);
    draw_output(self, types->output);
}

static bool has_op(const char *name)
{
    const formula *rule = formula_of(name);
    return rule && rule->combine != COMBINE_NONE;
}

const engine_tests reduce_tests = {
    .name = "reduce",
    .has_op = has_op,
    .aims = aims,
    .aim_count = COUNT(aims),
    .draw = draw,
    .output_shape = reduced_shape,
    .judge = judge_reduce,
};
