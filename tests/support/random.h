// One stream of random numbers for each test, which KILN_TEST_SEED repeats. Not for threads.
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t random_bits(void);
void random_bytes(void *bytes, size_t size);

// Both ends are included.
int64_t random_between(int64_t least, int64_t most);

bool one_in(int64_t chances);

// In [0, 1).
double random_fraction(void);

// As likely short as long, and often at or beside a multiple of a vector or a group.
int64_t random_length(int64_t least, int64_t most);

// A permutation of 0 to count - 1.
void random_order(int32_t *order, int32_t count);

#define RANDOM_ITEM(items) ((items)[random_bits() % (sizeof(items) / sizeof *(items))])

#endif
