// Arrays that grow one item at a time.
#ifndef KILN_BASE_ARRAY_H
#define KILN_BASE_ARRAY_H

#include "base/error.h"

#include <stddef.h>

// `items` is the address of the array's pointer, which starts null and which the caller frees.
kiln_status kiln_array_append(void *items, size_t *count, const void *item, size_t size);

#endif
