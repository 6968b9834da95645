#include "base/object.h"
#include "shape/encode.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <inttypes.h>

// As the kernels do it, in 32 bits.
static uint32_t divide(uint32_t dividend, kiln_divisor by)
{
    return ((uint32_t)((uint64_t)dividend * by.multiplier >> 32) + dividend) >> by.shift;
}

// A quotient goes wrong first beside a multiple of the divisor, and the larger the sooner.
static bool divides_exactly(int64_t divisor)
{
    const kiln_divisor by = kiln_divisor_of(divisor);
    const int64_t last = INT32_MAX / divisor * divisor;
    const int64_t dividends[] = {
        0, divisor - 1, divisor, last - 1, last, INT32_MAX, random_between(0, INT32_MAX)};
    bool exact = by.shift < 32;
    for (size_t at = 0; exact && at < KILN_COUNT(dividends); at++) {
        exact = divide((uint32_t)dividends[at], by) == dividends[at] / divisor;
    }
    return exact;
}

Test(divisors, agree_with_plain_division)
{
    int64_t wrong = 0;
    for (int64_t small = 1; small <= 100000; small++) {
        const int64_t divisors[] = {small, random_length(1, INT32_MAX), INT32_MAX - small + 1};
        for (size_t at = 0; at < KILN_COUNT(divisors); at++) {
            wrong = divides_exactly(divisors[at]) ? wrong : divisors[at];
        }
    }
    cr_assert_eq(wrong, 0, "division by %" PRId64 " is wrong", wrong);
}
