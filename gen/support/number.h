// Reads numbers as people write them, for options and for a manifest's defaults alike.
#ifndef KILN_GEN_NUMBER_H
#define KILN_GEN_NUMBER_H

#include <kiln/type.h>
#include <stdbool.h>

struct number {
    kiln_scalar value; // A whole number that fits 64 bits is exact, however it was written.
    bool is_rounded;   // The value may be only near what was written, so no integer may take it.
};

// Takes 3, -0.5, 0.5f, 1e3, 0xff, 1/255, inf, nan, true and false, in any letter case.
bool number_parse(const char *text, struct number *number);

#endif
