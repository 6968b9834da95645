#include "support/check.h"
#include "support/tensors.h"

DEVICE_SUITE(pad);

Test(pad, examples)
{
    const value_list expected[] = {
        [KILN_BORDER_CONSTANT] = VALUES(9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 9),
        [KILN_BORDER_REPLICATE] = VALUES(1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3),
        [KILN_BORDER_REFLECT] = VALUES(2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3),
        [KILN_BORDER_SYMMETRIC] = VALUES(2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1),
    };
    for (size_t mode = 0; mode < COUNT(expected); mode++) {
        call pad = call_make("pad");
        call_vector(&pad, KILN_QU8, VALUES(1, 2, 3))->desc.zero_point = 100;
        pad.op.mode = (kiln_border_mode)mode;
        pad.op.value = kiln_int(mode == KILN_BORDER_CONSTANT ? 9 : 0);
        pad.op.before[0] = 5;
        pad.op.after[0] = 4;
        check_gives(&pad, KILN_QU8, expected[mode]);
    }

    call folded = call_make("pad");
    call_vector(&folded, KILN_F32, VALUES(1, 1.2F));
    folded.op.mode = KILN_BORDER_REFLECT;
    folded.op.before[0] = 2;
    check_gives(&folded, KILN_F32, VALUES(1, 1.2F, 1, 1.2F));

    call empty = call_make("pad");
    call_input(&empty, DESC(KILN_U64, 2, 0));
    empty.op.after[1] = 3;
    empty.op.value = kiln_uint(UINT64_MAX);
    check_gives(&empty, KILN_U64, VALUES(UINT64_MAX));

    // The wrapper's one width is clipped on each side.
    kiln_desc desc = DESC(KILN_U8, 1, 2);
    desc.pad_before[0] = desc.pad_after[1] = 1;
    desc.pad_before[1] = 2;
    kiln_tensor *image = tensor_new(desc);
    memcpy(tensor_mapped(image, KILN_WRITE),
           "....."
           "..ab.",
           10);
    OK(kiln_tensor_unmap(image, fixture.queue));
    OK(kiln_fill_border(fixture.queue, image, 1, KILN_BORDER_REPLICATE, kiln_int(0)));
    cr_expect(memcmp(tensor_mapped(image, KILN_READ),
                     ".aabb"
                     ".aabb",
                     10) == 0);
    OK(kiln_tensor_unmap(image, fixture.queue));
    OK(kiln_fill_border(fixture.queue, image, 7, KILN_BORDER_CONSTANT, kiln_int('#')));
    cr_expect(memcmp(tensor_mapped(image, KILN_READ),
                     "#####"
                     "##ab#",
                     10) == 0);
    OK(kiln_tensor_unmap(image, fixture.queue));
    DESTROY(image);
}
