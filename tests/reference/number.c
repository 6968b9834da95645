#include "reference/number.h"

#include <math.h>
#include <string.h>

#define BF16_MAX 0x1.FEp127L

static const type_facts facts[LAST_TYPE + 1] = {
    [KILN_NO_TYPE] = {"none", 0, CLASS_BOOL, 0, 0, 0, 0},
    [KILN_BOOL] = {"bool", 1, CLASS_BOOL, 0, UINT8_MAX, 0, 0},
    [KILN_U8] = {"u8", 1, CLASS_INTEGER, 0, UINT8_MAX, 0, 0},
    [KILN_I8] = {"i8", 1, CLASS_INTEGER, INT8_MIN, INT8_MAX, 0, 0},
    [KILN_U16] = {"u16", 2, CLASS_INTEGER, 0, UINT16_MAX, 0, 0},
    [KILN_I16] = {"i16", 2, CLASS_INTEGER, INT16_MIN, INT16_MAX, 0, 0},
    [KILN_U32] = {"u32", 4, CLASS_INTEGER, 0, UINT32_MAX, 0, 0},
    [KILN_I32] = {"i32", 4, CLASS_INTEGER, INT32_MIN, INT32_MAX, 0, 0},
    [KILN_U64] = {"u64", 8, CLASS_INTEGER, 0, UINT64_MAX, 0, 0},
    [KILN_I64] = {"i64", 8, CLASS_INTEGER, INT64_MIN, INT64_MAX, 0, 0},
    [KILN_F16] = {"f16", 2, CLASS_FLOAT, -65504, 65504, 11, -14},
    [KILN_BF16] = {"bf16", 2, CLASS_FLOAT, -BF16_MAX, BF16_MAX, 8, -126},
    [KILN_F32] = {"f32", 4, CLASS_FLOAT, -FLT_MAX, FLT_MAX, 24, -126},
    [KILN_F64] = {"f64", 8, CLASS_FLOAT, -DBL_MAX, DBL_MAX, 53, -1022},
    [KILN_C64] = {"c64", 8, CLASS_COMPLEX, -FLT_MAX, FLT_MAX, 24, -126},
    [KILN_QU8] = {"qu8", 1, CLASS_QUANTISED, 0, UINT8_MAX, 0, 0},
    [KILN_QI8] = {"qi8", 1, CLASS_QUANTISED, INT8_MIN, INT8_MAX, 0, 0},
    [KILN_QI16] = {"qi16", 2, CLASS_QUANTISED, INT16_MIN, INT16_MAX, 0, 0},
};

// One element, seen as each type. Hosts are little-endian, as bundles are.
typedef union element_bits {
    uint64_t whole;
    uint32_t word;
    float f32;
    double f64;
} element_bits;

const type_facts *facts_of(kiln_type type)
{
    return &facts[type];
}

bool is_class(kiln_type type, type_class kind)
{
    return facts[type].kind == kind;
}

kiln_type computed_in(kiln_type type)
{
    return type == KILN_F64 ? KILN_F64 : KILN_F32;
}

static double power_of_two(int exponent)
{
    return ldexp(1, exponent);
}

static int exponent_in(kiln_type type, number value)
{
    const int least = facts[type].min_exponent;
    const int exponent = value == 0 ? least : ilogb((double)value);
    return exponent < least ? least : exponent;
}

number ulp_of(kiln_type type, number value)
{
    if (!isfinite((double)value)) {
        return 0;
    }
    return power_of_two(exponent_in(type, value) - facts[type].digits + 1);
}

number round_to_float(kiln_type type, number value)
{
    if (type == KILN_F64 || !isfinite((double)value)) {
        return (double)value;
    }
    if (type == KILN_F32 || type == KILN_C64) {
        return (float)value;
    }
    const number ulp = ulp_of(type, value);
    const number rounded = rintl(value / ulp) * ulp;
    return fabsl(rounded) > facts[type].highest ? copysignl(INFINITY, value) : rounded;
}

static number decode_f16(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const int fraction = (int)(bits & 1023);
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent == 0) {
        magnitude = fraction * 0x1p-24;
    } else if (exponent < 31) {
        magnitude = (1024 + fraction) * 0x1p-25 * (1 << exponent);
    }
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t encode_f16(number value)
{
    const uint64_t sign = signbit(value) ? 0x8000 : 0;
    const number magnitude = fabsl(round_to_float(KILN_F16, value));
    if (!isfinite(magnitude)) {
        return sign | (isnan(magnitude) ? 0x7E00 : 0x7C00);
    }
    // A normal number's leading bit carries into the exponent field.
    const uint64_t exponent = (uint64_t)exponent_in(KILN_F16, magnitude) + 14;
    return sign | ((exponent << 10) + bits_of(magnitude / ulp_of(KILN_F16, magnitude)));
}

number number_load(kiln_type type, const void *element)
{
    element_bits bits = {0};
    memcpy(&bits, element, facts[type].size);
    switch (type) {
    case KILN_F16:
        return decode_f16(bits.whole);
    case KILN_BF16:
        bits.word <<= 16;
        return bits.f32;
    case KILN_F32:
    case KILN_C64:
        return bits.f32;
    case KILN_F64:
        return bits.f64;
    default:
        return wrap_to(type, bits.whole);
    }
}

void number_store(kiln_type type, void *element, number value)
{
    element_bits bits = {0};
    switch (type) {
    case KILN_F16:
        bits.whole = encode_f16(value);
        break;
    case KILN_BF16:
        bits.f32 = (float)round_to_float(type, value);
        bits.word >>= 16;
        break;
    case KILN_F32:
    case KILN_C64:
        bits.f32 = (float)value;
        break;
    case KILN_F64:
        bits.f64 = (double)value;
        break;
    default:
        bits.whole = bits_of(value);
    }
    memcpy(element, &bits, facts[type].size);
}

number wrap_to(kiln_type type, uint64_t bits)
{
    const size_t spare = 64 - 8 * facts[type].size;
    if (facts[type].lowest < 0) {
        return (number)((int64_t)(bits << spare) >> spare);
    }
    return (number)(bits << spare >> spare);
}

number saturate_to(kiln_type type, number value)
{
    if (value < facts[type].lowest) {
        return facts[type].lowest;
    }
    return value > facts[type].highest ? facts[type].highest : value;
}

uint64_t bits_of(number value)
{
    return value < 0 ? 0 - (uint64_t)-value : (uint64_t)value;
}

number scalar_value(kiln_scalar scalar)
{
    switch (scalar.kind) {
    case KILN_SCALAR_INT:
        return (number)scalar.as.i;
    case KILN_SCALAR_UINT:
        return (number)scalar.as.u;
    case KILN_SCALAR_REAL:
        return scalar.as.real;
    default:
        return scalar.as.parts[0];
    }
}
