// Element types and scalar values.
#ifndef KILN_TYPE_H
#define KILN_TYPE_H

#include <kiln/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Bundles store these numbers, so they never change.
typedef enum kiln_type {
    KILN_NO_TYPE = 0,
    KILN_BOOL = 1, // One byte. Any nonzero byte is true; ops write 0 or 1.
    KILN_U8 = 2,
    KILN_I8 = 3,
    KILN_U16 = 4,
    KILN_I16 = 5,
    KILN_U32 = 6,
    KILN_I32 = 7,
    KILN_U64 = 8,
    KILN_I64 = 9,
    KILN_F16 = 10,
    KILN_BF16 = 11,
    KILN_F32 = 12,
    KILN_F64 = 13,
    KILN_C64 = 14, // Two f32: real, then imaginary.
    KILN_QU8 = 15, // Quantised: the value is (code - zero_point) * step.
    KILN_QI8 = 16,
    KILN_QI16 = 17
} kiln_type;

// Bytes in one element, or 0 for an unknown type.
KILN_API size_t kiln_type_size(kiln_type type);

// The name that manifests use, such as "f32", or null for an unknown type.
KILN_API const char *kiln_type_name(kiln_type type);

// The type of that name in any letter case, or KILN_NO_TYPE.
KILN_API kiln_type kiln_type_from_name(const char *name);

typedef enum kiln_scalar_kind {
    KILN_SCALAR_INT = 0,
    KILN_SCALAR_UINT = 1,
    KILN_SCALAR_REAL = 2,
    KILN_SCALAR_COMPLEX = 3
} kiln_scalar_kind;

// A number, converted to the type that the op needs. An integer type refuses a value that it
// cannot hold exactly; a float type rounds to nearest. This struct will not grow.
typedef struct kiln_scalar {
    kiln_scalar_kind kind;
    union {
        int64_t i;
        uint64_t u;
        double real;
        float parts[2];
    } as;
} kiln_scalar;

static inline kiln_scalar kiln_int(int64_t value)
{
    kiln_scalar scalar = {KILN_SCALAR_INT, {value}};
    return scalar;
}

static inline kiln_scalar kiln_uint(uint64_t value)
{
    kiln_scalar scalar = {KILN_SCALAR_UINT, {0}};
    scalar.as.u = value;
    return scalar;
}

static inline kiln_scalar kiln_real(double value)
{
    kiln_scalar scalar = {KILN_SCALAR_REAL, {0}};
    scalar.as.real = value;
    return scalar;
}

static inline kiln_scalar kiln_complex(float real, float imaginary_part)
{
    kiln_scalar scalar = {KILN_SCALAR_COMPLEX, {0}};
    scalar.as.parts[0] = real;
    scalar.as.parts[1] = imaginary_part;
    return scalar;
}

#ifdef __cplusplus
}
#endif

#endif
