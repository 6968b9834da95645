#include "check/elements.h"

#include "base/numbers.h"
#include "check/draw.h"

#include <inttypes.h>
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

kiln_value element_value(const struct element_format *format, uint64_t bits)
{
    if (format->type == KILN_C64) {
        return kiln_real_of_bits(KILN_F32, bits) + kiln_real_of_bits(KILN_F32, bits >> 32) * I;
    }
    const double stored = kiln_real_of_bits(format->type, bits);
    return format->scale ? (stored - format->zero_point) * format->scale : stored;
}

static double draw_real(uint64_t *random, const struct element_format *format,
                        struct distribution distribution)
{
    const bool is_whole = !kiln_type_is_float(format->type) && !format->scale;
    const bool has_sign = !is_whole || kiln_type_holds(format->type, -1);
    if (distribution.rarity && random_below(random, distribution.rarity) != 0) {
        return has_sign && random_below(random, 4) == 0 ? -1 : 1;
    }
    const int64_t steps = distribution.is_coarse && format->type == KILN_F16 ? 4 : 8;
    const int64_t reach = format->type == KILN_BOOL ? 1
                          : is_whole                ? distribution.reach
                                                    : steps * steps / 2;
    const int64_t lowest = has_sign ? -reach : 0;
    const int64_t count = lowest + (int64_t)random_below(random, (uint64_t)(reach - lowest + 1));
    const bool is_barred = count == 0 && distribution.avoids_zero && format->type != KILN_BOOL;
    return (double)(is_barred ? 1 : count) / (is_whole ? 1 : (double)steps);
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

double relative_error(kiln_type type)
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
        return isnan(right) || fabs(kiln_real_of_bits(format->type, bits) - saturated) <=
                                   0.51 + f32_error * fabs(saturated);
    }
    if (!(fabs(right) < 0x1p52) || fabs(kiln_real_of_bits(format->type, bits) - saturated) < 1) {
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
    if (kiln_type_is_float(format->type)) {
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
    return kiln_type_is_float(format->type)
               ? floats_match(format->type, actual, other, magnitude)
               : format->scale && fabs(creal(actual - other)) <= format->scale;
}

kiln_status compare_results(const struct kiln_geometry *geometry, kiln_type terms,
                            const uint8_t *actual, const uint8_t *general)
{
    // Fused steps magnify the rounding of a model's long sums.
    enum { MAGNIFIED = 8, RESULTS_FOR_A_TIE = 50 };
    const struct element_format format = format_of(&geometry->desc, false);
    const int size = (int)geometry->element_size;
    const double mask = format.type == KILN_F16 ? 1e4 : 1e8; // It would excuse any error.
    double magnitude = 0;
    for (int64_t at = 0; at < geometry->count; at++) {
        const double own = cabs(element_value(&format, kiln_load_le(general + at * size, size)));
        magnitude = own < mask && own > magnitude ? own : magnitude;
    }
    magnitude = MAGNIFIED * magnitude_after_rounding(terms, magnitude);
    int64_t ties = terms != KILN_NO_TYPE && !kiln_type_is_float(format.type)
                       ? 1 + geometry->count / RESULTS_FOR_A_TIE
                       : 0;
    int64_t wrong = 0;
    for (int64_t at = geometry->count; at-- > 0;) {
        const uint64_t bits = kiln_load_le(actual + at * size, size);
        const uint64_t baseline = kiln_load_le(general + at * size, size);
        const double own = creal(element_value(&format, bits));
        const double other = creal(element_value(&format, baseline));
        if (!matches_baseline(&format, bits, baseline, magnitude) &&
            !(fabs(own - other) == 1 && ties-- > 0)) {
            kiln_set_error("%" PRId64 " of %" PRId64
                           " elements differ from the general kernel's: number %" PRId64
                           " is %.9g, not %.9g",
                           ++wrong, geometry->count, at, own, other);
        }
    }
    return wrong == 0 ? KILN_OK : KILN_DRIVER_ERROR;
}

double results_distance(const struct kiln_geometry *geometry, const uint8_t *a, const uint8_t *b)
{
    const struct element_format format = format_of(&geometry->desc, false);
    const int size = (int)geometry->element_size;
    double squares = 0;
    for (int64_t at = 0; at < geometry->count * size; at += size) {
        if (memcmp(a + at, b + at, (size_t)size) != 0) {
            squares += pow(cabs(element_value(&format, kiln_load_le(a + at, size)) -
                                element_value(&format, kiln_load_le(b + at, size))),
                           2);
        }
    }
    return sqrt(squares);
}

static uint64_t shaken(kiln_type type, uint64_t bits, uint64_t *random)
{
    enum { STEPS = 1 << 16, CODES_FOR_A_TIE = 64 };
    const double value = kiln_real_of_bits(type, bits);
    const double jolt = 2 * (double)random_below(random, STEPS) / STEPS - 1;
    double result = value;
    // A whole number is likely to be exact, and may be a size.
    if (kiln_type_is_float(type) && value != floor(value)) {
        result *= 1 + jolt * relative_error(type) * (kiln_type_size(type) == 2 ? 4 : 1);
    } else if (!kiln_type_is_float(type) && fabs(jolt) < 1.0 / CODES_FOR_A_TIE) {
        result += copysign(1, jolt);
    }
    uint64_t changed = 0;
    return kiln_scalar_bits(kiln_real(result), type, "", &changed) == KILN_OK ? changed : bits;
}

void shake_elements(const struct kiln_geometry *geometry, uint8_t *elements, uint64_t *random)
{
    const kiln_type type = geometry->desc.type == KILN_C64 ? KILN_F32 : geometry->desc.type;
    const int size = (int)kiln_type_size(type);
    const bool is_rounded = kiln_type_is_float(type) || (type != KILN_BOOL && size < 4);
    for (int64_t at = 0; is_rounded && at < geometry->count * geometry->element_size; at += size) {
        kiln_store_le(elements + at, size, shaken(type, kiln_load_le(elements + at, size), random));
    }
}
