#include "support/call.h"

#include <inttypes.h>
#include <stdio.h>

call call_make(const char *name)
{
    return (call){.op = kiln_op_make(name)};
}

operand *call_input(call *self, kiln_desc desc)
{
    operand *input = &self->inputs[self->input_count++];
    *input = (operand){.desc = desc, .data = DATA_MODEST, .rarity = 64};
    return input;
}

operand *call_values(call *self, kiln_desc desc, value_list values)
{
    operand *input = call_input(self, desc);
    input->values = values;
    return input;
}

operand *call_vector(call *self, kiln_type type, value_list values)
{
    const kiln_desc desc = DESC(type, (int64_t)values.count / (type == KILN_C64 ? 2 : 1));
    return call_values(self, quantised(desc, is_class(type, CLASS_QUANTISED) ? 1 : 0, 0), values);
}

void call_axis(call *self, int32_t axis)
{
    self->axes[self->op.axis_count++] = axis;
}

void call_param(call *self, const char *name, kiln_scalar value)
{
    self->params[self->op.param_count++] = (kiln_param){name, value};
}

operand *call_output(call *self, kiln_type type)
{
    const kiln_op op = call_op(self);
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    call_input_descs(self, inputs);
    self->output = (operand){.desc = reference_output(&op, inputs, self->input_count, type)};
    return &self->output;
}

kiln_op call_op(const call *self)
{
    kiln_op op = self->op;
    op.axes = op.axis_count ? self->axes : NULL;
    op.params = op.param_count ? self->params : NULL;
    return op;
}

void call_input_descs(const call *self, const kiln_desc **descs)
{
    for (size_t i = 0; i < self->input_count; i++) {
        descs[i] = &self->inputs[i].desc;
    }
}

kiln_desc quantised(kiln_desc desc, float step, int32_t zero_point)
{
    desc.step = step;
    desc.zero_point = zero_point;
    return desc;
}

static void print_list(FILE *text, const char *label, const int64_t *items, int32_t count)
{
    fprintf(text, " %s[", label);
    for (int32_t i = 0; i < count; i++) {
        fprintf(text, "%s%" PRId64, i ? "," : "", items[i]);
    }
    fputc(']', text);
}

static void print_sides(FILE *text, const int64_t *before, const int64_t *after, int32_t rank)
{
    static const int64_t zeros[KILN_MAX_RANK];
    if (memcmp(before, zeros, sizeof zeros) != 0 || memcmp(after, zeros, sizeof zeros) != 0) {
        print_list(text, "before", before, rank);
        print_list(text, "after", after, rank);
    }
}

static void print_operand(FILE *text, const char *role, const operand *self)
{
    static const char *const memories[] = {"view", "owned", "imported"};
    const kiln_desc *desc = &self->desc;
    fprintf(text, "\n  %s %s", role, facts_of(desc->type)->name);
    print_list(text, "", desc->shape, desc->rank);
    if (desc->strided) {
        print_list(text, "strides", desc->strides, desc->rank);
    }
    print_sides(text, desc->pad_before, desc->pad_after, desc->rank);
    if (is_class(desc->type, CLASS_QUANTISED)) {
        fprintf(text, " step %.9g zero %d", desc->step, desc->zero_point);
    }
    fprintf(text, " %s+%" PRId64, memories[self->memory], self->misalignment);
}

static void print_options(FILE *text, const call *self)
{
    const kiln_op *op = &self->op;
    fprintf(text, "%s flags %u", op->name, op->flags);
    for (size_t i = 0; i < op->axis_count; i++) {
        fprintf(text, "%s%d", i ? "," : " axes ", self->axes[i]);
    }
    if (op_is(op, "mul")) {
        fprintf(text, " scale %g/%g rounding %d overflow %d", op->scale.numerator,
                op->scale.denominator, op->rounding, op->overflow);
    }
    if (op_is(op, "pad") || op_is(op, "fill") || op_is(op, "fill_border")) {
        fprintf(text, " mode %d value %.20Lg", op->mode, scalar_value(op->value));
        print_sides(text, op->before, op->after, self->output.desc.rank);
    }
    for (size_t i = 0; i < op->param_count; i++) {
        fprintf(text, " %s=%.20Lg", self->params[i].name, scalar_value(self->params[i].value));
    }
}

const char *call_text(const call *self)
{
    static char buffer[4096];
    FILE *text = fmemopen(buffer, sizeof buffer - 1, "w");
    cr_assert(text);
    fprintf(text, "seed %" PRIu64 ": ", setting_seed());
    print_options(text, self);
    for (size_t i = 0; i < self->input_count; i++) {
        const operand *input = &self->inputs[i];
        print_operand(text, input == self->overwritten ? "in and out" : "in", input);
    }
    print_operand(text, "out", &self->output);
    fclose(text);
    return buffer;
}
