#include "reference/judge.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static number convert(const kiln_desc *output, number value, int spare_codes)
{
    switch (facts_of(output->type)->kind) {
    case CLASS_BOOL:
        return value != 0;
    case CLASS_INTEGER:
        return isnan(value) ? 0 : saturate_to(output->type, truncl(value));
    case CLASS_QUANTISED:
        if (isnan(value)) {
            return output->zero_point;
        }
        return saturate_to(output->type,
                           rintl(value / output->step) + output->zero_point + spare_codes);
    default:
        return round_to_float(output->type, output->type == KILN_BF16 ? (float)value : value);
    }
}

bool judge_element(trial *self, int64_t position, estimate expected)
{
    if (isinf(expected.error) && !isinf(expected.value)) {
        return true;
    }
    const kiln_desc *output = &self->output->desc;
    const bool is_range = expected.error > 0 && isfinite(expected.value);
    const number least = is_range ? expected.value - expected.error : expected.value;
    const number most = is_range ? expected.value + expected.error : expected.value;
    const int spare_codes = expected.exact_code ? 0 : 1;
    const number low = convert(output, least, -spare_codes);
    const number high = convert(output, most, spare_codes);
    const number actual = array_stored(self->output, position);

    bool right = isnan(low) ? isnan(actual) : low <= actual && actual <= high;
    if (expected.signed_zero && !is_range && low == 0 && is_class(output->type, CLASS_FLOAT)) {
        right = right && !signbit(low) == !signbit(actual);
    }
    if (!right) {
        snprintf(self->complaint, sizeof self->complaint,
                 "element %" PRId64 " is %.20Lg, not in [%.20Lg, %.20Lg]", position, actual, low,
                 high);
    }
    return right;
}

bool judge_bits(trial *self, int64_t position, const void *expected)
{
    const size_t size = facts_of(self->output->desc.type)->size;
    uint64_t actual_bits = 0;
    uint64_t expected_bits = 0;
    memcpy(&actual_bits, array_element(self->output, position), size);
    memcpy(&expected_bits, expected, size);
    if (actual_bits != expected_bits) {
        snprintf(self->complaint, sizeof self->complaint,
                 "element %" PRId64 " has bits %" PRIx64 ", not %" PRIx64, position, actual_bits,
                 expected_bits);
    }
    return actual_bits == expected_bits;
}
