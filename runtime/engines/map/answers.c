#include "op/answers.h"

#include <math.h>

// clang-format off
#define EACH_FORMULA(X) \
    X(abs, fabs(a)) \
    X(add, a + b) \
    X(cast, a) \
    X(ceil, ceil(a)) \
    X(clamp, fmin(fmax(a, params[0]), params[1])) \
    X(dequantize, a) \
    X(div, a / b) \
    X(equal, a == b) \
    X(exp, exp(a)) \
    X(floor, floor(a)) \
    X(gelu, a / 2 * erfc(-a / sqrt(2))) \
    X(greater, a > b) \
    X(greater_equal, a >= b) \
    X(hard_swish, a / 6 * fmin(fmax(a + 3, 0), 6)) \
    X(leaky_relu, a < 0 ? a * params[0] : a) \
    X(less, a < b) \
    X(less_equal, a <= b) \
    X(log, log(a)) \
    X(maximum, fmax(a, b)) \
    X(minimum, fmin(a, b)) \
    X(neg, -a) \
    X(not_equal, a != b) \
    X(pow, pow(a, b)) \
    X(quantize, a) \
    X(relu, fmax(a, 0)) \
    X(round, rint(a)) \
    X(rsqrt, 1 / sqrt(a)) \
    X(sigmoid, 1 / (1 + exp(-a))) \
    X(silu, a / (1 + exp(-a))) \
    X(sqrt, sqrt(a)) \
    X(squared_difference, (a - b) * (a - b)) \
    X(sub, a - b) \
    X(tanh, tanh(a)) \
    X(where, a != 0 ? b : c)

#define FUNCTION(name, formula) \
    static double name##_of(double a, double b, double c, const double *params) \
    { \
        (void)b, (void)c, (void)params; \
        return formula; \
    }
// clang-format on

#define ROW(name, formula) {#name, name##_of},

EACH_FORMULA(FUNCTION)

static const struct formula {
    const char *op;
    double (*value)(double a, double b, double c, const double *params);
} formulas[] = {EACH_FORMULA(ROW){NULL, NULL}};

static kiln_value product(const struct kiln_call *call, kiln_value *factors)
{
    // Quantised inputs with an integer output multiply their codes.
    for (int at = 0; at < 2 && kiln_type_is_integer(call->operands[0].desc.type); at++) {
        const kiln_desc *input = &call->operands[at + 1].desc;
        if (kiln_type_is_quantised(input->type)) {
            factors[at] = factors[at] / input->step + input->zero_point;
        }
    }
    const kiln_ratio scale = kiln_option_of(call, "scale")->ratio;
    return factors[0] * factors[1] * scale.numerator / scale.denominator;
}

static bool solve(const struct kiln_question *question, kiln_value *output)
{
    const struct kiln_call *call = question->call;
    const struct formula *formula = formulas;
    while (formula->op && strcmp(formula->op, call->record->name) != 0) {
        formula++;
    }
    if (!formula->op && call->input_count > 0 && !call->record->scaled) {
        return false;
    }
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        kiln_value x[KILN_MAX_INPUTS] = {0};
        for (size_t at = 0; at < call->input_count; at++) {
            x[at] = kiln_value_at(question, at + 1, index);
        }
        *output++ = formula->op
                        ? formula->value(creal(x[0]), creal(x[1]), creal(x[2]), question->params)
                    : call->record->scaled ? product(call, x)
                                           : question->element;
    } while (kiln_next_index(call->rank, call->shape, index));
    return true;
}

const struct kiln_answers kiln_map_answers = {.solve = solve};
