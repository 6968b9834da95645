#include "shape/type.h"

#include "base/object.h"
#include "base/text.h"

#include <string.h>

enum type_class { BOOLEAN, INTEGER, QUANTISED, FLOAT, COMPLEX };

// templates/types.lua describes the same types to the generator.
static const struct type_row {
    const char *name;
    uint8_t size;
    uint8_t class;
    bool is_signed;
    uint8_t fraction_bits;
} rows[] = {
    [KILN_BOOL] = {"bool", 1, BOOLEAN, false, 0},  [KILN_U8] = {"u8", 1, INTEGER, false, 0},
    [KILN_I8] = {"i8", 1, INTEGER, true, 0},       [KILN_U16] = {"u16", 2, INTEGER, false, 0},
    [KILN_I16] = {"i16", 2, INTEGER, true, 0},     [KILN_U32] = {"u32", 4, INTEGER, false, 0},
    [KILN_I32] = {"i32", 4, INTEGER, true, 0},     [KILN_U64] = {"u64", 8, INTEGER, false, 0},
    [KILN_I64] = {"i64", 8, INTEGER, true, 0},     [KILN_F16] = {"f16", 2, FLOAT, true, 10},
    [KILN_BF16] = {"bf16", 2, FLOAT, true, 7},     [KILN_F32] = {"f32", 4, FLOAT, true, 23},
    [KILN_F64] = {"f64", 8, FLOAT, true, 52},      [KILN_C64] = {"c64", 8, COMPLEX, true, 0},
    [KILN_QU8] = {"qu8", 1, QUANTISED, false, 0},  [KILN_QI8] = {"qi8", 1, QUANTISED, true, 0},
    [KILN_QI16] = {"qi16", 2, QUANTISED, true, 0},
};

static const struct type_row *row_of(kiln_type type)
{
    return &rows[(size_t)type < KILN_COUNT(rows) ? type : KILN_NO_TYPE];
}

size_t kiln_type_size(kiln_type type)
{
    return row_of(type)->size;
}

const char *kiln_type_name(kiln_type type)
{
    return row_of(type)->name;
}

kiln_type kiln_type_from_name(const char *name)
{
    for (size_t type = 1; name && type < KILN_COUNT(rows); type++) {
        if (kiln_same_word(name, rows[type].name)) {
            return (kiln_type)type;
        }
    }
    return KILN_NO_TYPE;
}

bool kiln_type_is_quantised(kiln_type type)
{
    return row_of(type)->class == QUANTISED;
}

bool kiln_type_is_integer(kiln_type type)
{
    return row_of(type)->class == INTEGER;
}

bool kiln_type_is_float(kiln_type type)
{
    return row_of(type)->class >= FLOAT;
}

bool kiln_type_holds(kiln_type type, int64_t value)
{
    const struct type_row *row = row_of(type);
    const int bits = row->class == BOOLEAN ? 1 : 8 * row->size - row->is_signed;
    if (value < 0) {
        return row->is_signed && ~value >> bits == 0;
    }
    return bits == 64 || value >> bits == 0;
}

// Rounds to nearest even, straight from the double, in any narrower IEEE-like format.
static uint64_t float_bits(double value, const struct type_row *row)
{
    uint64_t wide = 0;
    memcpy(&wide, &value, sizeof wide);
    if (row->size == 8) {
        return wide;
    }
    const int width = 8 * row->size;
    const int fraction = row->fraction_bits;
    const int bias = (1 << (width - fraction - 2)) - 1;
    const uint64_t sign = wide >> 63 << (width - 1);
    const uint64_t infinity = (uint64_t)(2 * bias + 1) << fraction;
    if (value != value) {
        return sign | infinity | 1ULL << (fraction - 1);
    }
    const int exponent = (int)(wide >> 52 & 0x7ff) - 1023 + bias;
    const int dropped = 52 - fraction + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53) {
        return sign;
    }
    const uint64_t digits = (wide & ((1ULL << 52) - 1)) | 1ULL << 52;
    const uint64_t rounded =
        (digits + (1ULL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const uint64_t magnitude = rounded + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << fraction);
    return sign | (magnitude < infinity ? magnitude : infinity);
}

static bool integer_bits(kiln_scalar value, double real, kiln_type type, uint64_t *bits)
{
    if (value.kind == KILN_SCALAR_REAL || value.kind == KILN_SCALAR_COMPLEX) {
        if (!(real >= -0x1p63 && real < 0x1p64)) {
            return false;
        }
        value = real < 0 ? kiln_int((int64_t)real) : kiln_uint((uint64_t)real);
        if (real != (real < 0 ? (double)value.as.i : (double)value.as.u)) {
            return false;
        }
    }
    *bits = value.as.u;
    const bool past_i64 = value.kind == KILN_SCALAR_UINT && value.as.i < 0;
    return past_i64 ? type == KILN_U64 : kiln_type_holds(type, value.as.i);
}

kiln_status kiln_scalar_bits(kiln_scalar value, kiln_type type, const char *what, uint64_t *bits)
{
    const struct type_row *row = row_of(type);
    double real = 0;
    double imaginary = 0;
    switch (value.kind) {
    case KILN_SCALAR_INT:
        real = (double)value.as.i;
        break;
    case KILN_SCALAR_UINT:
        real = (double)value.as.u;
        break;
    case KILN_SCALAR_REAL:
        real = value.as.real;
        break;
    case KILN_SCALAR_COMPLEX:
        real = value.as.parts[0];
        imaginary = value.as.parts[1];
        break;
    default:
        return KILN_INVALID("%s has the unknown kind %d", what, (int)value.kind);
    }
    if (row->class == COMPLEX) {
        *bits = float_bits(real, &rows[KILN_F32]) | float_bits(imaginary, &rows[KILN_F32]) << 32;
    } else if (imaginary != 0) {
        return KILN_INVALID("%s is complex, which %s cannot hold", what, row->name);
    } else if (row->class == FLOAT) {
        *bits = float_bits(real, row);
    } else if (!integer_bits(value, real, type, bits)) {
        return KILN_INVALID("%s is %.17g, which %s cannot hold", what, real, row->name);
    }
    return KILN_OK;
}

static double real_of_f32(uint64_t bits)
{
    float value = 0;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

// In an f32's places, its exponent is 112 too low, unless it is the highest.
static double real_of_f16(uint64_t bits)
{
    const uint64_t moved = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    return (bits & 0x7c00) == 0x7c00 ? real_of_f32(moved | 0x7f800000)
                                     : real_of_f32(moved) * 0x1p112;
}

double kiln_real_of_bits(kiln_type type, uint64_t bits)
{
    const struct type_row *row = row_of(type);
    const uint64_t sign = (uint64_t)row->is_signed << (8 * row->size - 1);
    double wide = 0;
    switch (type) {
    case KILN_F16:
        return real_of_f16(bits);
    case KILN_BF16:
        return real_of_f32(bits << 16);
    case KILN_F32:
        return real_of_f32(bits);
    case KILN_F64:
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    default:
        return sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
    }
}
