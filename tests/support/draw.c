#include "support/draw.h"

#include "support/data.h"
#include "support/layout.h"
#include "support/random.h"

#include <math.h>

kiln_desc draw_typed(kiln_desc shape, kiln_type type)
{
    kiln_desc desc = kiln_desc_make(type, shape.rank, shape.shape);
    if (!is_class(type, CLASS_QUANTISED)) {
        return desc;
    }
    const type_facts *facts = facts_of(type);
    const float range = one_in(2) ? 16 : (float)(1 + 60 * random_fraction());
    const int64_t middle = (int64_t)((facts->lowest + facts->highest + 1) / 2);
    const int64_t anywhere = random_between((int64_t)facts->lowest, (int64_t)facts->highest);
    return quantised(desc, range / (float)(facts->highest - facts->lowest + 1),
                     (int32_t)(one_in(2) ? middle : anywhere));
}

kiln_scalar draw_constant(kiln_type type)
{
    const value_list specials = special_values(type);
    const number value = specials.items[random_bits() % specials.count];
    switch (facts_of(type)->kind) {
    case CLASS_BOOL:
        return kiln_int(one_in(2));
    case CLASS_COMPLEX:
        return kiln_complex((float)random_fraction(), (float)-random_fraction());
    case CLASS_FLOAT:
        // A NaN's payload is not specified.
        return kiln_real(isnan(value) || one_in(2) ? (float)random_fraction() : (double)value);
    default:
        return value < 0 ? kiln_int((int64_t)value) : kiln_uint((uint64_t)value);
    }
}

kiln_desc draw_broadcast(kiln_desc shape)
{
    kiln_desc result = kiln_desc_make(shape.type, 0, NULL);
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        const int64_t extent = one_in(2) ? 1 : shape.shape[axis];
        if (result.rank > 0 || extent != 1 || one_in(2)) {
            result.shape[result.rank++] = extent;
        }
    }
    return result;
}

unsigned draw_axis_mask(const aim *target, int32_t rank)
{
    return target->axes == ANY_AXES ? (unsigned)random_bits() % (1U << rank)
                                    : (unsigned)target->axes;
}

unsigned one_axis_of(unsigned mask)
{
    unsigned axis = 0;
    while (mask && !(axis & mask)) {
        axis = 1U << random_between(0, KILN_MAX_RANK - 1);
    }
    return axis;
}

// Types of one size share their kernels, so a signature stands for all of them.
kiln_type draw_type_like(kiln_type listed)
{
    for (;;) {
        const kiln_type type = (kiln_type)random_between(FIRST_TYPE, LAST_TYPE);
        if (facts_of(type)->size == facts_of(listed)->size) {
            return type;
        }
    }
}

void draw_axis_list(call *self, unsigned mask, int32_t rank)
{
    int32_t order[KILN_MAX_RANK];
    random_order(order, rank);
    for (int32_t i = 0; i < rank; i++) {
        if (mask >> order[i] & 1) {
            call_axis(self, one_in(2) ? order[i] : order[i] - rank);
        }
    }
}

static bool can_overwrite(const call *self, const operand *input)
{
    const kiln_desc *output = &self->output.desc;
    return engine_of(self->op.name)->works_in_place && input->desc.type == output->type &&
           input->desc.rank == output->rank &&
           memcmp(input->desc.shape, output->shape, sizeof output->shape) == 0;
}

static void draw_placement(call *self, const aim *target)
{
    const bool is_dense = !(target->traits & ANY_LAYOUT) && !one_in(4);
    const bool is_aligned = one_in(3);
    if (self->input_count > 0 && one_in(5)) {
        const operand *input = &self->inputs[random_bits() % self->input_count];
        self->overwritten = can_overwrite(self, input) ? input : NULL;
    }
    for (size_t i = 0; i <= self->input_count; i++) {
        operand *each = i < self->input_count ? &self->inputs[i] : &self->output;
        const bool is_written = each == &self->output || each == self->overwritten;
        if (i == 0 && target->traits & PIXELS && each->desc.rank == target->rank) {
            draw_pixels(&each->desc);
        } else if (!is_dense && !one_in(4) && !op_is(&self->op, "fill_border")) {
            draw_layout(&each->desc, !is_written);
        }
        draw_memory(each);
        if (is_aligned) {
            each->misalignment = 0;
        }
    }
    if (self->overwritten) {
        self->output = *self->overwritten;
    }
}

void draw_call(call *self, const signature *types, const aim *target, int64_t most_elements)
{
    *self = call_make(types->op);
    engine_of(types->op)->draw(self, types, target, draw_shape(target, most_elements));
    draw_placement(self, target);
}
