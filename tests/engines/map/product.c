#include "engines/map/reference.h"

#include <math.h>

static number scale_of(const kiln_op *op)
{
    return (number)op->scale.numerator / op->scale.denominator;
}

// The divisor of a scale that must be exact, or 0.
static uint64_t exact_divisor(const kiln_op *op)
{
    const double divisor = op->scale.denominator / op->scale.numerator;
    if (divisor < 1 || divisor > 32768 || divisor != (double)(uint64_t)divisor) {
        return 0;
    }
    const uint64_t whole = (uint64_t)divisor;
    return whole == 255 || (whole & (whole - 1)) == 0 ? whole : 0;
}

static bool rounds_away_from_zero(kiln_rounding rounding, uint128 quotient, uint128 remainder,
                                  uint64_t divisor, bool negative)
{
    if (rounding == KILN_ROUND_ZERO) {
        return false;
    }
    if (2 * remainder != divisor) {
        return 2 * remainder > divisor;
    }
    return rounding == KILN_ROUND_HALF_UP ? !negative : quotient % 2 == 1;
}

// Sign and magnitude, because the product of two u64 does not fit a signed 128 bits.
static estimate exact_product(const kiln_op *op, kiln_type type, number a, number b,
                              uint64_t divisor)
{
    const bool negative = (a < 0) != (b < 0);
    const uint128 product = (uint128)bits_of(fabsl(a)) * bits_of(fabsl(b));
    uint128 magnitude = product / divisor;
    magnitude +=
        rounds_away_from_zero(op->rounding, magnitude, product % divisor, divisor, negative);
    if (op->overflow == KILN_WRAP) {
        return (estimate){.value = wrap_to(type, (uint64_t)(negative ? 0 - magnitude : magnitude))};
    }
    const number value = magnitude > UINT64_MAX ? INFINITY : (number)(uint64_t)magnitude;
    return (estimate){.value = negative ? -value : value};
}

static estimate approximate_product(const kiln_op *op, kiln_type type, number a, number b)
{
    const number scaled = a * b * scale_of(op);
    number value = truncl(scaled);
    if (op->rounding != KILN_ROUND_ZERO) {
        value = op->rounding == KILN_ROUND_HALF_UP ? floorl(scaled + 0.5L) : rintl(scaled);
    }
    const bool fits = saturate_to(type, scaled) == scaled;
    return (estimate){.value = value,
                      .error = fits || op->overflow == KILN_SATURATE ? 1 : INFINITY};
}

static estimate real_product(const kiln_op *op, kiln_type type, number a, number b)
{
    const kiln_type precision = computed_in(type);
    const number product = round_to_float(precision, (double)a * (double)b);
    const number value = product * scale_of(op);
    return (estimate){.value = value,
                      .error = scale_of(op) == 1 ? 0 : 2 * ulp_of(precision, value),
                      .signed_zero = true};
}

// Whether a product overflows before it cancels depends on fusing, which is left open.
static estimate sum_of_products(const kiln_op *op, number first, number second)
{
    const number magnitude = fabsl(first) + fabsl(second);
    if (!isfinite((float)magnitude)) {
        return (estimate){.value = 0, .error = INFINITY};
    }
    return (estimate){.value = (first + second) * scale_of(op),
                      .error = 3 * ulp_of(KILN_F32, magnitude) * fmaxl(scale_of(op), 0x1p-2L)};
}

static bool judge_complex(trial *self, int64_t a, int64_t b, int64_t position)
{
    const number a_real = array_value(&self->inputs[0], a);
    const number b_real = array_value(&self->inputs[1], b);
    const number a_imaginary = array_imaginary(&self->inputs[0], a);
    const number b_imaginary = array_imaginary(&self->inputs[1], b);
    const estimate real = sum_of_products(&self->op, a_real * b_real, -a_imaginary * b_imaginary);
    const estimate imaginary =
        sum_of_products(&self->op, a_real * b_imaginary, a_imaginary * b_real);

    const array *output = self->output;
    array parts = *output;
    parts.desc.type = KILN_F32;
    self->output = &parts;
    const bool right =
        judge_element(self, 2 * position, real) && judge_element(self, 2 * position + 1, imaginary);
    self->output = output;
    return right;
}

bool judge_product(trial *self, int64_t a, int64_t b, int64_t position)
{
    const kiln_op *op = &self->op;
    const kiln_type type = self->output->desc.type;
    if (type == KILN_C64) {
        return judge_complex(self, a, b, position);
    }
    if (!is_class(type, CLASS_INTEGER)) {
        return judge_element(self, position,
                             real_product(op, type, array_value(&self->inputs[0], a),
                                          array_value(&self->inputs[1], b)));
    }
    const number x = array_stored(&self->inputs[0], a);
    const number y = array_stored(&self->inputs[1], b);
    const uint64_t divisor = exact_divisor(op);
    return judge_element(self, position,
                         divisor ? exact_product(op, type, x, y, divisor)
                                 : approximate_product(op, type, x, y));
}
