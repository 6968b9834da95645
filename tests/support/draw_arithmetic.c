// Random elementwise ops, reductions and softmax.
#include "reference/formula.h"
#include "support/draw.h"
#include "support/random.h"

#include <math.h>

static void draw_inputs(call *self, const signature *types, const aim *target, kiln_desc shape)
{
    const size_t whole =
        one_in(5) && types->input_count > 1 ? SIZE_MAX : random_bits() % types->input_count;
    for (size_t i = 0; i < types->input_count; i++) {
        const bool is_whole = !(target->traits & BROADCAST) || i == whole;
        call_input(self, draw_typed(is_whole ? shape : draw_broadcast(shape), types->inputs[i]));
    }
}

static kiln_scalar draw_param(kiln_type type)
{
    if (type == KILN_BOOL) {
        return kiln_int(one_in(2));
    }
    if (is_class(type, CLASS_INTEGER)) {
        return kiln_int((int64_t)saturate_to(type, (number)random_between(-100, 120)));
    }
    return one_in(4) ? kiln_int(random_between(-3, 3)) : kiln_real(8 * random_fraction() - 4);
}

static void draw_params(call *self, const signature *types)
{
    const formula *rule = formula_of(types->op);
    for (size_t i = 0; i < KILN_MAX_PARAMS && rule->params[i].name; i++) {
        const formula_param *param = &rule->params[i];
        if (isnan(param->fallback) || !one_in(3)) {
            call_param(self, param->name, draw_param(param->type ? param->type : types->inputs[0]));
        }
    }
}

static void draw_output(call *self, kiln_type type)
{
    const kiln_desc inferred = call_output(self, type)->desc;
    if (self->inputs[0].desc.type != type || one_in(2)) {
        self->output.desc = draw_typed(inferred, type);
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

void draw_map(call *self, const signature *types, const aim *target, kiln_desc shape)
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

static unsigned one_axis_of(unsigned mask)
{
    unsigned axis = 0;
    while (mask && !(axis & mask)) {
        axis = 1U << random_between(0, KILN_MAX_RANK - 1);
    }
    return axis;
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

void draw_reduce(call *self, const signature *types, const aim *target, kiln_desc shape)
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
    for (size_t i = 0; i < types->input_count; i++) {
        const kiln_desc own =
            i == 0 || !(target->traits & BROADCAST) ? shape : draw_broadcast(shape);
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

void draw_softmax(call *self, const signature *types, const aim *target, kiln_desc shape)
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
