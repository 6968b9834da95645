#include "support/check.h"
#include "support/tensors.h"

DEVICE_SUITE(movement);

static const number one_to_six[] = {1, 2, 3, 4, 5, 6};

static call on_two_by_three(const char *name)
{
    call move = call_make(name);
    call_values(&move, DESC(KILN_I16, 2, 3), (value_list){one_to_six, COUNT(one_to_six)});
    return move;
}

Test(movement, reverse_permute_and_copy_examples)
{
    call reverse = on_two_by_three("reverse");
    check_gives(&reverse, KILN_I16, VALUES(1, 2, 3, 4, 5, 6));
    call_axis(&reverse, 1);
    check_gives(&reverse, KILN_I16, VALUES(3, 2, 1, 6, 5, 4));
    call_axis(&reverse, -1);
    check_gives(&reverse, KILN_I16, VALUES(3, 2, 1, 6, 5, 4));
    call_axis(&reverse, 0);
    check_gives(&reverse, KILN_I16, VALUES(6, 5, 4, 3, 2, 1));

    call by_tensor = on_two_by_three("reverse");
    call_vector(&by_tensor, KILN_I32, VALUES(-1, 2, -3, 1));
    check_gives(&by_tensor, KILN_I16, VALUES(3, 2, 1, 6, 5, 4));
    by_tensor.op.flags = KILN_INNERMOST_FIRST;
    check_gives(&by_tensor, KILN_I16, VALUES(4, 5, 6, 1, 2, 3));
    by_tensor.inputs[1].desc.type = KILN_U32;
    by_tensor.inputs[1].values = VALUES(UINT32_MAX, 0, 32, 33);
    check_gives(&by_tensor, KILN_I16, VALUES(3, 2, 1, 6, 5, 4));

    call permute = on_two_by_three("permute");
    check_gives(&permute, KILN_I16, VALUES(1, 4, 2, 5, 3, 6));
    permute.inputs[0].desc = DESC(KILN_I16, 2, 1, 3);
    call_axis(&permute, 2);
    call_axis(&permute, 0);
    call_axis(&permute, 1);
    check_gives(&permute, KILN_I16, VALUES(1, 4, 2, 5, 3, 6));

    kiln_tensor *joined = tensor_new(DESC(KILN_F32, 2, 3));
    kiln_tensor *parts[] = {tensor_of(DESC(KILN_F32, 2, 2), VALUES(1, 2, 4, 5)),
                            tensor_of(SCALAR_DESC(KILN_F32), VALUES(9))};
    kiln_tensor *left = tensor_slice(joined, 1, 0, 2, 1);
    kiln_tensor *right = tensor_slice(joined, 1, 2, 1, 1);
    const kiln_op copy = kiln_op_make("copy");
    OK(kiln_run(fixture.queue, &copy, &parts[0], 1, left));
    OK(kiln_run(fixture.queue, &copy, &parts[1], 1, right));
    EXPECT_HOLDS(joined, 1, 2, 9, 4, 5, 9);
    DESTROY(joined, parts[0], parts[1], left, right);
}

Test(movement, pad_examples)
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

Test(movement, imported_floats_at_each_offset_in_a_cache_line)
{
    static const char *const ops[] = {"mul", "reverse", "sum", "softmax", "pad"};
    for (size_t i = 0; i < COUNT(ops); i++) {
        for (int64_t offsets = 0; offsets < 256; offsets++) {
            call op = call_make(ops[i]);
            for (size_t k = 0; k < (op_is(&op.op, "mul") ? 2 : 1); k++) {
                operand *input = call_input(&op, DESC(KILN_F32, 100));
                input->memory = MEMORY_IMPORTED;
                input->misalignment = offsets / 16;
            }
            if (op_is(&op.op, "reverse") || op_is(&op.op, "sum")) {
                call_axis(&op, 0);
            }
            call_output(&op, KILN_F32)->memory = MEMORY_IMPORTED;
            op.output.misalignment = offsets % 16;
            check_call(&op);
        }
    }
}
