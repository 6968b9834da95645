// Dense row-major host arrays, and a walk over their indices.
#ifndef REFERENCE_ARRAY_H
#define REFERENCE_ARRAY_H

#include "reference/number.h"

#include <kiln/tensor.h>

// The descriptor gives type, shape and quantisation. Its layout does not apply to `bytes`.
typedef struct array {
    kiln_desc desc;
    unsigned char *bytes;
} array;

// Zeroed memory, never null.
void *allocate(size_t bytes);

int64_t element_count(const kiln_desc *desc);

array array_create(const kiln_desc *desc);
void array_destroy(array *self);

unsigned char *array_element(const array *self, int64_t position);

// What is stored: a code, for a quantised type.
number array_stored(const array *self, int64_t position);

// What it means: dequantised, and 0 or 1 for bool.
number array_value(const array *self, int64_t position);

number array_imaginary(const array *self, int64_t position);

// The position in `self` of an index of the given rank, broadcasting as NumPy does.
int64_t array_position(const array *self, int32_t rank, const int64_t *index);

#define EVERY_AXIS 0xFFU

// Steps the axes in the mask to the next row-major index. After the last, gives false and zeros.
bool next_index(const kiln_desc *desc, unsigned axes, int64_t *index);

#endif
