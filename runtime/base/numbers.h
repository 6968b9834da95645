// Small integer helpers.
#ifndef KILN_BASE_NUMBERS_H
#define KILN_BASE_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t kiln_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t kiln_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t kiln_abs(int64_t a)
{
    return a < 0 ? -a : a;
}

static inline int64_t kiln_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline bool kiln_is_power_of_two(uint32_t value, uint32_t most)
{
    return value >= 1 && value <= most && (value & (value - 1)) == 0;
}

static inline int64_t kiln_gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline uint64_t kiln_load_le(const uint8_t *bytes, int size)
{
    uint64_t value = 0;
    for (int at = 0; at < size; at++) {
        value |= (uint64_t)bytes[at] << 8 * at;
    }
    return value;
}

static inline void kiln_store_le(uint8_t *bytes, int size, uint64_t value)
{
    for (int at = 0; at < size; at++) {
        bytes[at] = (uint8_t)(value >> 8 * at);
    }
}

#endif
