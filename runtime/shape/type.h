#ifndef KILN_SHAPE_TYPE_H
#define KILN_SHAPE_TYPE_H

#include <kiln/type.h>
#include <stdbool.h>

bool kiln_type_is_quantised(kiln_type type);
bool kiln_type_is_integer(kiln_type type);
bool kiln_type_is_float(kiln_type type); // c64 too.

// Whether an integer type, or a quantised type's stored integer, can be this value.
bool kiln_type_holds(kiln_type type, int64_t value);

// The bits that store `value` as `type`. `what` names the value in the message of a failure.
kiln_status kiln_scalar_bits(kiln_scalar value, kiln_type type, const char *what, uint64_t *bits);

// The reverse, for any type but c64. For a quantised type it gives the code.
double kiln_real_of_bits(kiln_type type, uint64_t bits);

#endif
