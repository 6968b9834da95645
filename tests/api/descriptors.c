#include "support/draw.h"
#include "support/layout.h"
#include "support/placed.h"
#include "support/random.h"
#include "support/tensors.h"

#include <math.h>

DEVICE_SUITE(descriptors);

static uint64_t size_of(const kiln_tensor *tensor)
{
    uint64_t bytes = UINT64_MAX;
    OK(kiln_tensor_get_size(tensor, &bytes));
    return bytes;
}

static kiln_layout layout_of(const kiln_tensor *tensor)
{
    kiln_layout layout;
    OK(kiln_tensor_get_layout(tensor, &layout, sizeof layout));
    return layout;
}

static bool reads_back(const kiln_tensor *tensor, const kiln_desc *given)
{
    kiln_desc desc;
    memset(&desc, 0xA5, sizeof desc);
    OK(kiln_tensor_get_desc(tensor, &desc, sizeof desc));
    return desc.size == sizeof desc && desc.type == given->type && desc.rank == given->rank &&
           desc.step == given->step && desc.zero_point == given->zero_point &&
           desc.strided == given->strided &&
           memcmp(desc.shape, given->shape, sizeof desc.shape) == 0 &&
           memcmp(desc.pad_before, given->pad_before, sizeof desc.pad_before) == 0 &&
           memcmp(desc.pad_after, given->pad_after, sizeof desc.pad_after) == 0 &&
           memcmp(desc.strides, given->strides, sizeof desc.strides) == 0;
}

static void check_random_descriptor(int draw)
{
    kiln_desc desc =
        draw_typed(draw_shape(&any_shape, 5000), (kiln_type)random_between(FIRST_TYPE, LAST_TYPE));
    draw_layout(&desc, true);
    kiln_tensor *tensor = tensor_declared(desc);
    const kiln_layout actual = layout_of(tensor);
    const kiln_layout expected = expected_layout(&desc);
    cr_expect(reads_back(tensor, &desc), "draw %d", draw);
    cr_expect(actual.bytes == expected.bytes && size_of(tensor) == expected.bytes, "draw %d", draw);
    cr_expect(expected.bytes == 0 ||
                  (actual.offset == expected.offset &&
                   memcmp(actual.strides, expected.strides, sizeof actual.strides) == 0),
              "draw %d", draw);
    DESTROY(tensor);
}

Test(descriptors, read_back_with_their_size_and_layout)
{
    const kiln_desc desc = DESC(KILN_F32, 2, 3);
    kiln_tensor *allocated = tensor_new(desc);
    kiln_tensor *declared = tensor_declared(desc);
    cr_expect(size_of(allocated) == 24 && size_of(declared) == 24);
    cr_expect(reads_back(allocated, &desc) && reads_back(declared, &desc));

    kiln_tensor *beyond_32_bits = tensor_declared(DESC(KILN_U16, 1 << 20, 1 << 20));
    cr_expect(size_of(beyond_32_bits) == (uint64_t)1 << 41);
    cr_expect(kiln_tensor_allocate(beyond_32_bits) != KILN_OK, "no device holds 2 TiB at once");
    DESTROY(allocated, declared, beyond_32_bits);

    for (int draw = 0; draw < 500; draw++) {
        check_random_descriptor(draw);
    }
}

Test(descriptors, wrong_ones_are_refused)
{
    const kiln_desc good = DESC(KILN_F32, 2, 3);
    const kiln_desc codes = DESC(KILN_QU8, 2, 3);
    kiln_desc wrong[24] = {
        DESC(KILN_NO_TYPE, 2),
        DESC((kiln_type)99, 2),
        DESC(KILN_F32, 2, -1),
        DESC(KILN_F32, 0, -1),
        DESC(KILN_U8, (int64_t)1 << 32, (int64_t)1 << 32),
        DESC(KILN_F64, (int64_t)1 << 61),
        kiln_desc_make(KILN_F32, 2, NULL),
        quantised(codes, 0, 0),
        quantised(codes, -1, 0),
        quantised(codes, NAN, 0),
        quantised(codes, INFINITY, 0),
        quantised(codes, 1, 256),
        quantised(codes, 1, -1),
    };
    size_t count = 13;
    for (size_t i = count; i < COUNT(wrong); i++) {
        wrong[i] = good;
    }
    wrong[count++].rank = 15;
    wrong[count++].rank = KILN_MAX_RANK + 1;
    wrong[count++].rank = -1;
    wrong[count++].size = 0;
    wrong[count++].pad_before[0] = -1;
    wrong[count++].pad_after[1] = INT64_MAX;
    wrong[count].strided = 1;
    wrong[count++].strides[1] = INT64_MAX;
    wrong[count].strided = 1;
    wrong[count++].strides[0] = INT64_MIN;

    for (size_t i = 0; i < count; i++) {
        kiln_tensor *created = (kiln_tensor *)&count;
        kiln_tensor *declared = created;
        cr_expect(
            kiln_tensor_create(fixture.context, &wrong[i], &created) == KILN_INVALID_ARGUMENT &&
                kiln_tensor_declare(fixture.context, &wrong[i], &declared) == KILN_INVALID_ARGUMENT,
            "descriptor %zu", i);
        cr_expect(!created && !declared, "descriptor %zu", i);
    }
}

Test(descriptors, padding_grows_until_there_is_memory)
{
    kiln_desc desc = DESC(KILN_U8, 2, 13, 27);
    desc.pad_before[2] = 2;
    kiln_tensor *tensor = tensor_declared(desc);
    OK(kiln_tensor_extend_padding(tensor, LIST(int64_t, 0, 1, 1), LIST(int64_t, 0, 0, 0)));
    OK(kiln_tensor_extend_padding(tensor, LIST(int64_t, 0, 0, 0), LIST(int64_t, 0, 1, 0)));
    INVALID(
        kiln_tensor_extend_padding(tensor, LIST(int64_t, 5, 5, 5), LIST(int64_t, 0, 0, INT64_MAX)));
    desc.pad_before[1] = desc.pad_after[1] = 1;
    cr_expect(reads_back(tensor, &desc));

    OK(kiln_tensor_allocate(tensor));
    FAILS(kiln_tensor_extend_padding(tensor, LIST(int64_t, 9, 9, 9), LIST(int64_t, 9, 9, 9)),
          KILN_INVALID_STATE, "");
    const kiln_layout layout = layout_of(tensor);
    cr_expect(layout.strides[0] == 435 && layout.strides[1] == 29 && layout.strides[2] == 1);
    cr_expect(layout.offset == 31 && layout.bytes == 870 && size_of(tensor) == 870);

    kiln_desc strided = DESC(KILN_U8, 4);
    strided.strided = 1;
    strided.strides[0] = 2;
    kiln_tensor *fixed = tensor_declared(strided);
    cr_expect(kiln_tensor_extend_padding(fixed, LIST(int64_t, 1), LIST(int64_t, 1)) != KILN_OK);
    DESTROY(tensor, fixed);
}
