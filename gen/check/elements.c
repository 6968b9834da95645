#include "check/elements.h"

#include "check/draw.h"

#include <math.h>

// Twice the widest bound in docs/ops.md, that of softmax, since two kernels may err apart.
static const double f32_error = 4e-5;
static const double error_of_magnitude = 2e-5;

struct element_format format_of(const kiln_desc *desc, bool is_bits)
{
    static const kiln_type by_size[] = {
        [1] = KILN_U8, [2] = KILN_U16, [4] = KILN_U32, [8] = KILN_F64};
    if (is_bits) {
        return (struct element_format){.type = by_size[kiln_type_size(desc->type)],
                                       .is_bits = true};
    }
    const bool is_quantised = kiln_type_is_quantised(desc->type);
    return (struct element_format){desc->type, is_quantised ? desc->step : 0,
                                   is_quantised ? desc->zero_point : 0, false};
}

static int width_of(const struct element_format *format)
{
    return 8 * (int)kiln_type_size(format->type);
}

static bool is_float(kiln_type type)
{
    return type != KILN_BOOL && !kiln_type_is_integer(type) && !kiln_type_is_quantised(type);
}

static double from_f32(uint64_t bits)
{
    float value = 0;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static double from_f16(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                             : exponent == 0 ? ldexp(fraction, -24)
                                             : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double from_integer(const struct element_format *format, uint64_t bits)
{
    const uint64_t sign =
        kiln_type_holds(format->type, -1) ? UINT64_C(1) << (width_of(format) - 1) : 0;
    return sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

kiln_value element_value(const struct element_format *format, uint64_t bits)
{
    double wide = 0;
    switch (format->type) {
    case KILN_F16:
        return from_f16(bits);
    case KILN_BF16:
        return from_f32(bits << 16);
    case KILN_F32:
        return from_f32(bits);
    case KILN_C64:
        return from_f32(bits) + from_f32(bits >> 32) * I;
    case KILN_F64:
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    default:
        return (from_integer(format, bits) - format->zero_point) *
               (format->scale ? format->scale : 1);
    }
}

static double draw_real(uint64_t *random, const struct element_format *format,
                        struct distribution distribution)
{
    const bool is_whole = !is_float(format->type) && !format->scale;
    const bool has_sign = !is_whole || kiln_type_holds(format->type, -1);
    if (distribution.rarity && random_below(random, distribution.rarity) != 0) {
        return has_sign && random_below(random, 4) == 0 ? -1 : 1;
    }
    const int64_t reach = format->type == KILN_BOOL ? 1 : is_whole ? distribution.reach : 32;
    const int64_t lowest = has_sign ? -reach : 0;
    const int64_t count = lowest + (int64_t)random_below(random, (uint64_t)(reach - lowest + 1));
    const bool is_barred = count == 0 && distribution.avoids_zero && format->type != KILN_BOOL;
    return (double)(is_barred ? 1 : count) / (is_whole ? 1 : 8);
}

uint64_t draw_element(uint64_t *random, const struct element_format *format,
                      struct distribution distribution)
{
    if (format->is_bits) {
        // Eight bytes are read as a double, and clearing this bit keeps that finite.
        return random_below(random, UINT64_MAX) >> (64 - width_of(format)) & ~(UINT64_C(1) << 62);
    }
    const double real = draw_real(random, format, distribution);
    const kiln_scalar value =
        format->type == KILN_C64
            ? kiln_complex((float)real, (float)draw_real(random, format, distribution))
            : kiln_real(format->scale ? real / format->scale + format->zero_point : real);
    uint64_t bits = 0;
    kiln_scalar_bits(value, format->type, "an element", &bits);
    return bits & UINT64_MAX >> (64 - width_of(format));
}

static double relative_error(kiln_type type)
{
    return type == KILN_F16 ? 0x1p-10 : type == KILN_BF16 ? 0x1p-7 : f32_error;
}

double magnitude_after_rounding(kiln_type type, double magnitude)
{
    return magnitude * relative_error(type) / error_of_magnitude;
}

static bool is_near(kiln_type type, double actual, double right, double magnitude)
{
    if (isnan(right) || isinf(actual)) {
        const bool overflows =
            type == KILN_F16 && fabs(right) >= 65504 && (actual > 0) == (right > 0);
        return isnan(right) ? isnan(actual) : actual == right || overflows;
    }
    return isfinite(right) && fabs(actual - right) <= relative_error(type) * fabs(right) +
                                                          error_of_magnitude * magnitude +
                                                          (type == KILN_F16 ? 0x1p-24 : 0);
}

static bool floats_match(kiln_type type, kiln_value actual, kiln_value right, double magnitude)
{
    return is_near(type, creal(actual), creal(right), magnitude) &&
           is_near(type, cimag(actual), cimag(right), magnitude);
}

// Ops differ in how they round and whether they wrap, so each way passes.
static bool integer_matches(const struct element_format *format, uint64_t bits, double right)
{
    const int width = width_of(format);
    const bool has_sign = kiln_type_holds(format->type, -1);
    const double lowest = has_sign ? -ldexp(1, width - 1) : 0;
    const double saturated = fmin(fmax(right, lowest), lowest + ldexp(1, width) - 1);
    if (format->scale) {
        return isnan(right) ||
               fabs(from_integer(format, bits) - saturated) <= 0.51 + f32_error * fabs(saturated);
    }
    if (!(fabs(right) < 0x1p52) || fabs(from_integer(format, bits) - saturated) < 1) {
        return true;
    }
    const uint64_t mask = UINT64_MAX >> (64 - width);
    return bits == ((uint64_t)(int64_t)floor(right) & mask) ||
           bits == ((uint64_t)(int64_t)ceil(right) & mask);
}

bool matches_reference(const struct element_format *format, uint64_t bits, kiln_value expected,
                       double magnitude)
{
    if (format->is_bits) {
        return element_value(format, bits) == expected;
    }
    if (format->type == KILN_BOOL) {
        return bits == (expected != 0);
    }
    if (is_float(format->type)) {
        return floats_match(format->type, element_value(format, bits), expected, magnitude);
    }
    return integer_matches(format, bits,
                           format->scale ? creal(expected) / format->scale + format->zero_point
                                         : creal(expected));
}

bool matches_baseline(const struct element_format *format, uint64_t bits, uint64_t baseline,
                      double magnitude)
{
    if (bits == baseline || format->is_bits) {
        return bits == baseline;
    }
    const kiln_value actual = element_value(format, bits);
    const kiln_value other = element_value(format, baseline);
    return is_float(format->type) ? floats_match(format->type, actual, other, magnitude)
                                  : format->scale && fabs(creal(actual - other)) <= format->scale;
}
