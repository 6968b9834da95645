#include "reference/formula.h"
#include "reference/judge.h"

bool op_is(const kiln_op *op, const char *name)
{
    return strcmp(op->name, name) == 0;
}

op_family family_of(const char *name)
{
    static const struct {
        const char *name;
        op_family family;
    } without_formula[] = {
        {"mul", FAMILY_MAP},      {"softmax", FAMILY_SOFTMAX}, {"log_softmax", FAMILY_SOFTMAX},
        {"reverse", FAMILY_MOVE}, {"permute", FAMILY_MOVE},    {"copy", FAMILY_MOVE},
        {"fill", FAMILY_PAD},     {"pad", FAMILY_PAD},         {"fill_border", FAMILY_PAD},
    };
    for (size_t i = 0; i < sizeof without_formula / sizeof *without_formula; i++) {
        if (strcmp(name, without_formula[i].name) == 0) {
            return without_formula[i].family;
        }
    }
    const formula *rule = formula_of(name);
    if (!rule) {
        return FAMILY_UNKNOWN;
    }
    return rule->combine == COMBINE_NONE ? FAMILY_MAP : FAMILY_REDUCE;
}

static int32_t from_start(int32_t axis, int32_t rank)
{
    return axis < 0 ? axis + rank : axis;
}

unsigned axis_mask(const kiln_op *op, int32_t rank)
{
    unsigned mask = op->flags & KILN_ALL_AXES ? (1U << rank) - 1 : 0;
    for (size_t i = 0; i < op->axis_count; i++) {
        mask |= 1U << from_start(op->axes[i], rank);
    }
    return mask;
}

int32_t permuted_axis(const kiln_op *op, int32_t rank, int32_t axis)
{
    return op->axis_count ? from_start(op->axes[axis], rank) : rank - 1 - axis;
}

kiln_desc broadcast_shape(const kiln_desc *const *inputs, size_t input_count)
{
    kiln_desc result = kiln_desc_make(KILN_NO_TYPE, 0, NULL);
    for (size_t i = 0; i < input_count; i++) {
        while (result.rank < inputs[i]->rank) {
            result.shape[result.rank++] = 1;
        }
    }
    for (size_t i = 0; i < input_count; i++) {
        for (int32_t axis = 0; axis < inputs[i]->rank; axis++) {
            if (inputs[i]->shape[axis] != 1) {
                result.shape[result.rank - inputs[i]->rank + axis] = inputs[i]->shape[axis];
            }
        }
    }
    return result;
}

kiln_desc trial_shape(const trial *self)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    for (size_t i = 0; i < self->input_count; i++) {
        inputs[i] = &self->inputs[i].desc;
    }
    return broadcast_shape(inputs, self->input_count);
}

kiln_desc reference_output(const kiln_op *op, const kiln_desc *const *inputs, size_t input_count,
                           kiln_type type)
{
    const op_family family = family_of(op->name);
    const kiln_desc whole = broadcast_shape(inputs, family == FAMILY_MOVE ? 1 : input_count);
    const unsigned reduced = family == FAMILY_REDUCE ? axis_mask(op, whole.rank) : 0;
    kiln_desc output = kiln_desc_make(type, 0, NULL);
    for (int32_t axis = 0; axis < whole.rank; axis++) {
        const int32_t source = op_is(op, "permute") ? permuted_axis(op, whole.rank, axis) : axis;
        if (!(reduced >> axis & 1)) {
            output.shape[output.rank++] = op->before[axis] + whole.shape[source] + op->after[axis];
        } else if (op->flags & KILN_KEEP_DIMS) {
            output.shape[output.rank++] = 1;
        }
    }
    if (is_class(type, CLASS_QUANTISED)) {
        output.step = 1;
        for (size_t i = input_count; i-- > 0;) {
            if (is_class(inputs[i]->type, CLASS_QUANTISED)) {
                output.step = inputs[i]->step;
                output.zero_point = inputs[i]->zero_point;
            }
        }
    }
    return output;
}

bool reference_accepts(trial *self)
{
    if (element_count(&self->output->desc) == 0) {
        return true;
    }
    switch (family_of(self->op.name)) {
    case FAMILY_MAP:
        return judge_map(self);
    case FAMILY_REDUCE:
        return judge_reduce(self);
    case FAMILY_SOFTMAX:
        return judge_softmax(self);
    case FAMILY_MOVE:
        return judge_move(self);
    case FAMILY_PAD:
        return judge_pad(self);
    default:
        return false;
    }
}
