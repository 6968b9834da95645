// Element types as the manual defines them. A `number` holds any stored value exactly.
#ifndef REFERENCE_NUMBER_H
#define REFERENCE_NUMBER_H

#include <float.h>
#include <kiln/type.h>
#include <stdbool.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

typedef long double number;
__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

typedef enum type_class {
    CLASS_BOOL,
    CLASS_INTEGER,
    CLASS_FLOAT,
    CLASS_COMPLEX,
    CLASS_QUANTISED
} type_class;

typedef struct type_facts {
    const char *name;
    size_t size;
    type_class kind;
    number lowest; // Finite. For a quantised type, a code.
    number highest;
    int digits; // Of a float's significand.
    int min_exponent;
} type_facts;

enum { FIRST_TYPE = KILN_BOOL, LAST_TYPE = KILN_QI16 };

const type_facts *facts_of(kiln_type type);
bool is_class(kiln_type type, type_class kind);

// The float type in which values of `type` are computed.
kiln_type computed_in(kiln_type type);

// A quantised element gives its code, and a complex one its real part.
number number_load(kiln_type type, const void *element);

// Floats round to nearest even, and integers wrap.
void number_store(kiln_type type, void *element, number value);

number round_to_float(kiln_type type, number value);
number ulp_of(kiln_type type, number value);
number wrap_to(kiln_type type, uint64_t bits);
number saturate_to(kiln_type type, number value);

// The low 64 bits of a whole number, in two's complement.
uint64_t bits_of(number value);

number scalar_value(kiln_scalar scalar);

#endif
