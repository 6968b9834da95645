#include "reference/formula.h"

static const formula *find(const formula *rows, const char *name)
{
    for (; rows->name; rows++) {
        if (strcmp(rows->name, name) == 0) {
            return rows;
        }
    }
    return NULL;
}

const formula *formula_of(const char *name)
{
    const formula *rule = find(built_in_formulas, name);
    return rule ? rule : find(own_formulas, name);
}

bool has_only_integer_inputs(const trial *self)
{
    for (size_t i = 0; i < self->input_count; i++) {
        const kiln_type type = self->inputs[i].desc.type;
        if (!is_class(type, CLASS_INTEGER) && type != KILN_BOOL) {
            return false;
        }
    }
    return true;
}

static number param_value(const kiln_op *op, const formula_param *param)
{
    for (size_t i = 0; i < op->param_count; i++) {
        if (strcmp(op->params[i].name, param->name) == 0) {
            return scalar_value(op->params[i].value);
        }
    }
    return param->fallback;
}

arguments arguments_of(const trial *self, const formula *rule)
{
    arguments in = {.precision = computed_in(self->output->desc.type)};
    for (size_t i = 0; i < self->input_count; i++) {
        if (self->inputs[i].desc.type == KILN_F64) {
            in.precision = KILN_F64;
        }
    }
    for (size_t i = 0; i < KILN_MAX_PARAMS && rule->params[i].name; i++) {
        kiln_type type = rule->params[i].type;
        if (type == KILN_NO_TYPE && !has_only_integer_inputs(self)) {
            type = in.precision;
        }
        const number value = param_value(&self->op, &rule->params[i]);
        in.param[i] = is_class(type, CLASS_FLOAT) ? round_to_float(type, value) : value;
    }
    return in;
}

void arguments_load(arguments *in, const trial *self, int32_t rank, const int64_t *index)
{
    for (size_t i = 0; i < self->input_count; i++) {
        const int64_t position = array_position(&self->inputs[i], rank, index);
        in->x[i] = array_value(&self->inputs[i], position);
        in->imaginary[i] = array_imaginary(&self->inputs[i], position);
    }
}
