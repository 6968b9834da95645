#include "support/check.h"
#include "support/tensors.h"

DEVICE_SUITE(move);

static const number one_to_six[] = {1, 2, 3, 4, 5, 6};

static call on_two_by_three(const char *name)
{
    call move = call_make(name);
    call_values(&move, DESC(KILN_I16, 2, 3), (value_list){one_to_six, COUNT(one_to_six)});
    return move;
}

Test(move, reverse_permute_and_copy_examples)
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
