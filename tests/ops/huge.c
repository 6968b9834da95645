// More than 2^32 elements, at full size. It needs 9 GiB.
#include "support/tensors.h"

DEVICE_SUITE(huge);

enum { PERIOD = 251, PEAK = 255 }; // A prime, so an index that wraps finds another value.

static const int64_t length = ((int64_t)1 << 32) + 100003;
static const int64_t peak_index = ((int64_t)1 << 32) + 77;

static uint8_t value_at(int64_t index)
{
    return index == peak_index ? PEAK : (uint8_t)(index % PERIOD);
}

static uint8_t reversed_at(int64_t index)
{
    return value_at(length - 1 - index);
}

static uint8_t tripled_at(int64_t index)
{
    return (uint8_t)(3 * value_at(index));
}

static uint64_t write_values(kiln_tensor *tensor)
{
    uint8_t *values = tensor_mapped(tensor, KILN_WRITE);
    uint64_t total = 0;
    for (int64_t i = 0; i < length; i++) {
        values[i] = value_at(i);
        total += values[i];
    }
    OK(kiln_tensor_unmap(tensor, fixture.queue));
    return total;
}

static void expect_values(kiln_tensor *tensor, uint8_t (*expected)(int64_t), const char *op)
{
    const uint8_t *values = tensor_mapped(tensor, KILN_READ);
    int64_t right = 0;
    while (right < length && values[right] == expected(right)) {
        right++;
    }
    cr_expect(right == length, "%s is wrong at element %lld", op, (long long)right);
    OK(kiln_tensor_unmap(tensor, fixture.queue));
}

Test(huge, ops_index_past_32_bits)
{
    kiln_tensor *input = tensor_new(DESC(KILN_U8, length));
    kiln_tensor *output = tensor_new(DESC(KILN_U8, length));
    kiln_tensor *three = tensor_of(SCALAR_DESC(KILN_U8), VALUES(3));
    kiln_tensor *sum = tensor_new(SCALAR_DESC(KILN_U64));
    kiln_tensor *index = tensor_new(SCALAR_DESC(KILN_I64));
    const uint64_t total = write_values(input);

    OK(kiln_reverse(fixture.queue, input, LIST(int32_t, 0), 1, output));
    expect_values(output, reversed_at, "reverse");
    OK(multiply(fixture.queue, input, three, output));
    expect_values(output, tripled_at, "mul");
    OK(kiln_reduce(fixture.queue, "sum", input, NULL, 0, KILN_ALL_AXES, sum));
    EXPECT_HOLDS(sum, total);
    OK(kiln_reduce(fixture.queue, "argmax", input, NULL, 0, KILN_ALL_AXES, index));
    EXPECT_HOLDS(index, peak_index);
    DESTROY(input, output, three, sum, index);
}
