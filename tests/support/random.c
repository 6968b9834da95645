#include "support/random.h"

#include "support/settings.h"

#include <math.h>
#include <string.h>

// SplitMix64.
uint64_t random_bits(void)
{
    static uint64_t state;
    static bool seeded;
    if (!seeded) {
        state = setting_seed();
        seeded = true;
    }
    state += 0x9E3779B97F4A7C15U;
    uint64_t bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

void random_bytes(void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        const uint64_t bits = random_bits();
        memcpy((char *)bytes + done, &bits, size - done < sizeof bits ? size - done : sizeof bits);
    }
}

int64_t random_between(int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits() % (uint64_t)(most - least + 1));
}

bool one_in(int64_t chances)
{
    return chances <= 1 || random_between(1, chances) == 1;
}

double random_fraction(void)
{
    return (double)(random_bits() >> 11) * 0x1p-53;
}

int64_t random_length(int64_t least, int64_t most)
{
    const double ratio = (double)(most + 1) / (double)least;
    const int64_t length = (int64_t)((double)least * pow(ratio, random_fraction()));
    if (one_in(2)) {
        return length;
    }
    const int64_t unit = one_in(2) ? 16 : (int64_t)1 << ilogb((double)length);
    const int64_t edge = length / unit * unit + (one_in(2) ? 0 : random_between(-1, 1));
    return edge >= least && edge <= most ? edge : length;
}

void random_order(int32_t *order, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        const int64_t other = random_between(0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}
