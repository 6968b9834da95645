#include "op/reference.h"

#include <math.h>

// `bits` is the width of an integer operand, and otherwise 0.
// clang-format off
#define EACH_FORMULA(X) \
    X(abs, fabs(a)) \
    X(acos, acos(a)) \
    X(acosh, acosh(a)) \
    X(add, a + b) \
    X(asin, asin(a)) \
    X(asinh, asinh(a)) \
    X(atan, atan(a)) \
    X(atanh, atanh(a)) \
    X(bitwise_and, (double)((int64_t)a & (int64_t)b)) \
    X(bitwise_not, -1 - a) \
    X(bitwise_or, (double)((int64_t)a | (int64_t)b)) \
    X(bitwise_xor, (double)((int64_t)a ^ (int64_t)b)) \
    X(cast, a) \
    X(ceil, ceil(a)) \
    X(clamp, fmin(fmax(a, params[0]), params[1])) \
    X(cos, cos(a)) \
    X(cosh, cosh(a)) \
    X(dequantize, a) \
    X(div, a / b) \
    X(equal, a == b) \
    X(erf, erf(a)) \
    X(exp, exp(a)) \
    X(expm1, expm1(a)) \
    X(floor, floor(a)) \
    X(fmod, b == 0 && bits ? 0 : fmod(a, b)) \
    X(gelu, a / 2 * erfc(-a / sqrt(2))) \
    X(greater, a > b) \
    X(greater_equal, a >= b) \
    X(hard_swish, a / 6 * fmin(fmax(a + 3, 0), 6)) \
    X(is_nan, isnan(a) != 0) \
    X(leaky_relu, a < 0 ? a * params[0] : a) \
    X(less, a < b) \
    X(less_equal, a <= b) \
    X(log, log(a)) \
    X(log1p, log1p(a)) \
    X(logical_and, a != 0 && b != 0) \
    X(logical_not, a == 0) \
    X(logical_or, a != 0 || b != 0) \
    X(maximum, fmax(a, b)) \
    X(minimum, fmin(a, b)) \
    X(mod, b == 0 && bits ? 0 : a - floor(a / b) * b) \
    X(neg, -a) \
    X(not_equal, a != b) \
    X(pow, bits && b < 0 && fabs(a) != 1 ? 0 : pow(a, b)) \
    X(quantize, a) \
    X(quotient, b == 0 ? 0 : trunc(a / b)) \
    X(relu, fmax(a, 0)) \
    X(round, rint(a)) \
    X(rsqrt, 1 / sqrt(a)) \
    X(shift_left, b < 0 || b >= bits ? 0 : a * exp2(b)) \
    X(shift_right, b < 0 || b >= bits ? -(a < 0) : floor(a / exp2(b))) \
    X(sigmoid, 1 / (1 + exp(-a))) \
    X(sign, (a > 0) - (a < 0)) \
    X(silu, a / (1 + exp(-a))) \
    X(sin, sin(a)) \
    X(sinh, sinh(a)) \
    X(softplus, fmax(a, 0) + log1p(exp(-fabs(a)))) \
    X(sqrt, sqrt(a)) \
    X(squared_difference, (a - b) * (a - b)) \
    X(sub, a - b) \
    X(tan, tan(a)) \
    X(tanh, tanh(a)) \
    X(where, a != 0 ? b : c)

#define FUNCTION(name, formula) \
    static double name##_of(double a, double b, double c, int bits, const double *params) \
    { \
        (void)b, (void)c, (void)bits, (void)params; \
        return formula; \
    }
// clang-format on

#define ROW(name, formula) {#name, name##_of},

EACH_FORMULA(FUNCTION)

static const struct formula {
    const char *op;
    double (*value)(double a, double b, double c, int bits, const double *params);
} formulas[] = {EACH_FORMULA(ROW){NULL, NULL}};

static kiln_value product(const struct kiln_call *call, kiln_value *factors)
{
    // Quantised inputs with an integer output multiply their quantised values.
    for (int at = 0; at < 2 && kiln_type_is_integer(call->operands[0].desc.type); at++) {
        const kiln_desc *input = &call->operands[at + 1].desc;
        if (kiln_type_is_quantised(input->type)) {
            factors[at] = factors[at] / input->step + input->zero_point;
        }
    }
    const kiln_ratio scale = kiln_option_of(call, "scale")->ratio;
    return factors[0] * factors[1] * scale.numerator / scale.denominator;
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const struct formula *formula = formulas;
    while (formula->op && strcmp(formula->op, call->record->name) != 0) {
        formula++;
    }
    if (!formula->op && call->input_count > 0 && !kiln_map_takes_scale(call->record)) {
        return false;
    }
    const kiln_type type = call->operands[call->input_count].desc.type;
    const int bits = kiln_type_is_integer(type) ? 8 * (int)kiln_type_size(type) : 0;
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        kiln_value x[KILN_MAX_INPUTS] = {0};
        for (size_t at = 0; at < call->input_count; at++) {
            x[at] = kiln_value_at(host, at + 1, index);
        }
        *output++ = formula->op
                        ? formula->value(creal(x[0]), creal(x[1]), creal(x[2]), bits, host->params)
                    : kiln_map_takes_scale(call->record) ? product(call, x)
                                                         : host->element;
    } while (kiln_next_index(call->rank, call->shape, index));
    return true;
}

const struct kiln_reference kiln_map_reference = {.compute = compute};
