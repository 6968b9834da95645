// Random softmaxes.
#include "engines/softmax/reference.h"
#include "support/draw.h"
#include "support/random.h"

#include <math.h>

static const aim aims[] = {
    {ANY_RANK, {{0, 0}}, ANY_AXES, ANY_LAYOUT},
    {3, {{1, 9}, {2, 40}, {2, 200}}, ANY_AXES, ANY_LAYOUT},
    {2, {{1, 5000}, {1, 40}}, AXIS(1), PLAIN},
    {2, {{1, 100}, {40, 4000}}, AXIS(1), PLAIN},
    {2, {{1, 5}, {4000, 20000}}, AXIS(1), PLAIN},
    {1, {{20000, 200000}}, AXIS(0), PLAIN},
    {3, {{1, 3}, {2, 1000}, {2, 5000}}, AXIS(1), PLAIN},
    {3, {{1, 300}, {2, 40}, {2, 9}}, AXIS(1), PLAIN},
    {2, {{3000, 60000}, {2, 70}}, AXIS(0), PLAIN},
    {2, {{4000, 30000}, {2, 9}}, ANY_AXES, ANY_LAYOUT},
    {2, {{2, 4}, {10000, 100000}}, AXIS(1), ANY_LAYOUT},
};

static void draw(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    if (shape.rank == 0) {
        shape = DESC(KILN_NO_TYPE, 1);
    }
    const unsigned axis = one_axis_of(draw_axis_mask(target, shape.rank));
    if (axis != 1U << (shape.rank - 1) || one_in(2)) {
        draw_axis_list(self, axis, shape.rank);
    }
    operand *input = call_input(self, draw_typed(shape, types->inputs[0]));
    input->data = RANDOM_ITEM(((const data_kind[]){DATA_MODEST, DATA_LOGITS, DATA_SPOILED}));
    input->rarity = 2 + shape.shape[axis ? ilogb(axis) : shape.rank - 1];
    call_output(self, types->output);
}

static bool has_op(const char *name)
{
    return strcmp(name, "softmax") == 0 || strcmp(name, "log_softmax") == 0;
}

const engine_tests softmax_tests = {
    .name = "softmax",
    .has_op = has_op,
    .aims = aims,
    .aim_count = COUNT(aims),
    .draw = draw,
    .output_shape = broadcast_output,
    .judge = judge_softmax,
    .works_in_place = true,
};
