#include "engines/map/reference.h"
#include "reference/formula.h"

#include <math.h>

static estimate integer_result(const formula *rule, const arguments *in, kiln_type output)
{
    const uint64_t bits = rule->wrapped ? rule->wrapped(bits_of(in->x[0]), bits_of(in->x[1]))
                                        : bits_of(rule->value(in));
    return (estimate){.value = wrap_to(output, bits)};
}

static estimate real_result(const trial *self, const formula *rule, const arguments *in)
{
    estimate result = {.value = rule->value(in), .signed_zero = !rule->unsigned_zero};
    double ulps = rule->ulps;
    if (!self->exact_division && in->precision == KILN_F32) {
        ulps += rule->inexact_division_ulps;
    }
    if (rule->scaled_error > 0) {
        result.error = rule->scaled_error * fmaxl(1, fabsl(in->x[0]));
    } else if (ulps > 0) {
        result.error = ulps * ulp_of(in->precision, result.value);
    } else if (has_only_integer_inputs(self)) {
        // An integer has no negative zero, and converts in one rounding.
        result.signed_zero = false;
    } else {
        result.value = round_to_float(in->precision, result.value);
    }
    return result;
}

static bool judge_formula(trial *self)
{
    const kiln_desc *output = &self->output->desc;
    const formula *rule = formula_of(self->op.name);
    const bool wraps = has_only_integer_inputs(self) && is_class(output->type, CLASS_INTEGER);
    arguments in = arguments_of(self, rule);
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        arguments_load(&in, self, output->rank, index);
        const estimate expected =
            wraps ? integer_result(rule, &in, output->type) : real_result(self, rule, &in);
        if (!judge_element(self, position++, expected)) {
            return false;
        }
    } while (next_index(output, EVERY_AXIS, index));
    return true;
}

static bool judge_mul(trial *self)
{
    const kiln_desc *output = &self->output->desc;
    int64_t index[KILN_MAX_RANK] = {0};
    int64_t position = 0;
    do {
        if (!judge_product(self, array_position(&self->inputs[0], output->rank, index),
                           array_position(&self->inputs[1], output->rank, index), position++)) {
            return false;
        }
    } while (next_index(output, EVERY_AXIS, index));
    return true;
}

bool judge_map(trial *self)
{
    return op_is(&self->op, "mul") ? judge_mul(self) : judge_formula(self);
}
