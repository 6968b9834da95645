// The tables of docs/ops.md. Exact arithmetic is done in double: that is the f64 result itself,
// and rounding it again gives the correctly rounded f32 one.
#include "reference/formula.h"

#include <math.h>

static number lesser(number a, number b)
{
    return isnan(a) || a < b ? a : b;
}

static number greater(number a, number b)
{
    return isnan(a) || a > b ? a : b;
}

static number square(number value)
{
    return value * value;
}

// A closed gate gives 0 even for an infinite value.
static number gated(number value, number gate)
{
    return gate == 0 ? copysignl(0, value) : value * gate;
}

static number with_sign_of(number divisor, number remainder)
{
    if (remainder == 0) {
        return copysignl(0, divisor);
    }
    return (remainder < 0) == (divisor < 0) ? remainder : (double)remainder + (double)divisor;
}

// clang-format off
FORMULA(identity, x[0])
FORMULA(add, (double)x[0] + (double)x[1])
FORMULA(subtract, (double)x[0] - (double)x[1])
FORMULA(divide, (double)x[0] / (double)x[1])
FORMULA(squared_difference, square(x[0] - x[1]))
FORMULA(minimum, lesser(x[0], x[1]))
FORMULA(maximum, greater(x[0], x[1]))
FORMULA(power, pow((double)x[0], (double)x[1]))
FORMULA(is_equal, x[0] == x[1])
FORMULA(is_not_equal, x[0] != x[1])
FORMULA(is_less, x[0] < x[1])
FORMULA(is_less_equal, x[0] <= x[1])
FORMULA(is_greater, x[0] > x[1])
FORMULA(is_greater_equal, x[0] >= x[1])
FORMULA(where, x[0] != 0 ? x[1] : x[2])
FORMULA(negate, -x[0])
FORMULA(magnitude, fabsl(x[0]))
FORMULA(root, sqrt((double)x[0]))
FORMULA(reciprocal_root, 1 / sqrtl(x[0]))
FORMULA(exponential, expl(x[0]))
FORMULA(logarithm, logl(x[0]))
FORMULA(round_down, floorl(x[0]))
FORMULA(round_up, ceill(x[0]))
FORMULA(round_even, rintl(x[0]))
FORMULA(clamp, lesser(greater(x[0], in->param[0]), in->param[1]))
FORMULA(relu, greater(x[0], 0))
FORMULA(leaky_relu, x[0] < 0 ? x[0] * in->param[0] : x[0])
FORMULA(sigmoid, 1 / (1 + exp(-(double)x[0])))
FORMULA(hyperbolic_tangent, tanhl(x[0]))
FORMULA(silu, gated(x[0], sigmoid(in)))
FORMULA(gelu, gated(x[0], erfcl(-x[0] / sqrtl(2)) / 2))
FORMULA(hard_swish, gated(x[0], lesser(greater(x[0] / 6 + 0.5L, 0), 1)))
FORMULA(acos_of, acosl(x[0]))
FORMULA(acosh_of, acoshl(x[0]))
FORMULA(asin_of, asinl(x[0]))
FORMULA(asinh_of, asinhl(x[0]))
FORMULA(atan_of, atanl(x[0]))
FORMULA(atanh_of, atanhl(x[0]))
FORMULA(cos_of, cosl(x[0]))
FORMULA(cosh_of, coshl(x[0]))
FORMULA(erf_of, erfl(x[0]))
FORMULA(expm1_of, expm1l(x[0]))
FORMULA(log1p_of, log1pl(x[0]))
FORMULA(sin_of, sinl(x[0]))
FORMULA(sinh_of, sinhl(x[0]))
FORMULA(tan_of, tanl(x[0]))
FORMULA(softplus, greater(x[0], 0) + log1pl(expl(-fabsl(x[0]))))
FORMULA(sign, x[0] > 0 ? 1 : x[0] < 0 ? -1 : x[0])
FORMULA(is_nan, isnan(x[0]) != 0)
FORMULA(truncated_remainder, fmodl(x[0], x[1]))
FORMULA(floored_remainder, with_sign_of(x[1], fmodl(x[0], x[1])))
FORMULA(quotient, x[1] == 0 ? 0 : (x[0] - fmodl(x[0], x[1])) / x[1])
FORMULA(logical_not, x[0] == 0)
FORMULA(logical_and, x[0] != 0 && x[1] != 0)
FORMULA(logical_or, x[0] != 0 || x[1] != 0)
FORMULA(complement, -1 - x[0])
FORMULA(shift_right, floorl(ldexpl(x[0], x[1] < 0 || x[1] > 64 ? -65 : -(int)x[1])))
// clang-format on

static uint64_t wrapped_add(uint64_t a, uint64_t b)
{
    return a + b;
}

static uint64_t wrapped_subtract(uint64_t a, uint64_t b)
{
    return a - b;
}

static uint64_t wrapped_squared_difference(uint64_t a, uint64_t b)
{
    return (a - b) * (a - b);
}

static uint64_t wrapped_power(uint64_t base, uint64_t exponent)
{
    if ((int64_t)exponent < 0 && base != 1 && base != UINT64_MAX) {
        return 0;
    }
    const uint64_t root = exponent > 1 ? wrapped_power(base, exponent / 2) : 1;
    return root * root * (exponent % 2 ? base : 1);
}

// An unsigned operand of 64 bits would have to be told apart, and no manifest has one.
static uint64_t wrapped_fmod(uint64_t a, uint64_t b)
{
    return b == 0 || b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
}

static uint64_t wrapped_mod(uint64_t a, uint64_t b)
{
    const uint64_t remainder = wrapped_fmod(a, b);
    return remainder != 0 && (int64_t)(remainder ^ b) < 0 ? remainder + b : remainder;
}

static uint64_t bitwise_and(uint64_t a, uint64_t b)
{
    return a & b;
}

static uint64_t bitwise_or(uint64_t a, uint64_t b)
{
    return a | b;
}

static uint64_t bitwise_xor(uint64_t a, uint64_t b)
{
    return a ^ b;
}

static uint64_t shift_left(uint64_t a, uint64_t b)
{
    return b < 64 ? a << b : 0;
}

// Where the manual gives no bound, the row has OpenCL's, or that of the roundings in its formula.
const formula built_in_formulas[] = {
    {.name = "add", .value = add, .wrapped = wrapped_add},
    {.name = "sub", .value = subtract, .wrapped = wrapped_subtract},
    {.name = "squared_difference",
     .value = squared_difference,
     .wrapped = wrapped_squared_difference,
     .ulps = 3},
    {.name = "minimum", .value = minimum, .unsigned_zero = true},
    {.name = "maximum", .value = maximum, .unsigned_zero = true},
    {.name = "div", .value = divide, .inexact_division_ulps = 2.5},
    {.name = "pow", .value = power, .wrapped = wrapped_power, .ulps = 16},
    {.name = "quotient", .value = quotient},
    {.name = "fmod", .value = truncated_remainder, .wrapped = wrapped_fmod},
    {.name = "mod", .value = floored_remainder, .wrapped = wrapped_mod},
    {.name = "is_nan", .value = is_nan},
    {.name = "logical_not", .value = logical_not},
    {.name = "logical_and", .value = logical_and},
    {.name = "logical_or", .value = logical_or},
    {.name = "bitwise_not", .value = complement},
    {.name = "bitwise_and", .value = identity, .wrapped = bitwise_and},
    {.name = "bitwise_or", .value = identity, .wrapped = bitwise_or},
    {.name = "bitwise_xor", .value = identity, .wrapped = bitwise_xor},
    {.name = "shift_left", .value = identity, .wrapped = shift_left},
    {.name = "shift_right", .value = shift_right},
    {.name = "sign", .value = sign},
    {.name = "softplus", .value = softplus, .scaled_error = 2e-6},
    {.name = "acos", .value = acos_of, .ulps = 4},
    {.name = "acosh", .value = acosh_of, .ulps = 4},
    {.name = "asin", .value = asin_of, .ulps = 4},
    {.name = "asinh", .value = asinh_of, .ulps = 4},
    {.name = "atan", .value = atan_of, .ulps = 5},
    {.name = "atanh", .value = atanh_of, .ulps = 5},
    {.name = "cos", .value = cos_of, .ulps = 4},
    {.name = "cosh", .value = cosh_of, .ulps = 4},
    {.name = "erf", .value = erf_of, .ulps = 16},
    {.name = "expm1", .value = expm1_of, .ulps = 3},
    {.name = "log1p", .value = log1p_of, .ulps = 2},
    {.name = "sin", .value = sin_of, .ulps = 4},
    {.name = "sinh", .value = sinh_of, .ulps = 4},
    {.name = "tan", .value = tan_of, .ulps = 5},
    {.name = "equal", .value = is_equal},
    {.name = "not_equal", .value = is_not_equal},
    {.name = "less", .value = is_less},
    {.name = "less_equal", .value = is_less_equal},
    {.name = "greater", .value = is_greater},
    {.name = "greater_equal", .value = is_greater_equal},
    {.name = "where", .value = where},
    {.name = "neg", .value = negate},
    {.name = "abs", .value = magnitude},
    {.name = "sqrt", .value = root, .inexact_division_ulps = 3},
    {.name = "rsqrt", .value = reciprocal_root, .ulps = 2},
    {.name = "exp", .value = exponential, .ulps = 3},
    {.name = "log", .value = logarithm, .ulps = 3},
    {.name = "floor", .value = round_down},
    {.name = "ceil", .value = round_up},
    {.name = "round", .value = round_even},
    {.name = "clamp",
     .value = clamp,
     .unsigned_zero = true,
     .params = {{"min", KILN_NO_TYPE, -INFINITY}, {"max", KILN_NO_TYPE, INFINITY}}},
    {.name = "relu", .value = relu, .unsigned_zero = true},
    {.name = "leaky_relu",
     .value = leaky_relu,
     .ulps = 1,
     .params = {{"alpha", KILN_NO_TYPE, 0.01L}}},
    {.name = "sigmoid", .value = sigmoid, .scaled_error = 2e-6},
    {.name = "tanh", .value = hyperbolic_tangent, .ulps = 5},
    {.name = "silu", .value = silu, .scaled_error = 2e-6},
    {.name = "gelu", .value = gelu, .scaled_error = 2e-6},
    {.name = "hard_swish", .value = hard_swish, .ulps = 3, .unsigned_zero = true},
    {.name = "cast", .value = identity},
    {.name = "quantize", .value = identity},
    {.name = "dequantize", .value = identity},

    {.name = "sum", .value = identity, .combine = COMBINE_SUM},
    {.name = "sum_square", .value = identity, .combine = COMBINE_SUM_SQUARE},
    {.name = "mean", .value = identity, .combine = COMBINE_MEAN},
    {.name = "prod", .value = identity, .combine = COMBINE_PROD},
    {.name = "l1", .value = identity, .combine = COMBINE_L1},
    {.name = "l2", .value = identity, .combine = COMBINE_L2},
    {.name = "min", .value = identity, .combine = COMBINE_MIN},
    {.name = "max", .value = identity, .combine = COMBINE_MAX},
    {.name = "argmin", .value = identity, .combine = COMBINE_ARGMIN},
    {.name = "argmax", .value = identity, .combine = COMBINE_ARGMAX},
    {.name = "any", .value = identity, .combine = COMBINE_ANY},
    {.name = "all", .value = identity, .combine = COMBINE_ALL},
    {.name = NULL},
};
