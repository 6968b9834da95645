// Options given by name.
#include "support/tensors.h"

DEVICE_SUITE(attributes);

#define ATTRS(...) LIST(kiln_attr, __VA_ARGS__), LIST_COUNT(kiln_attr, __VA_ARGS__)
#define INTS(name, ...)                                                                            \
    kiln_attr_ints(name, LIST(int64_t, __VA_ARGS__), LIST_COUNT(int64_t, __VA_ARGS__))

static kiln_tensor *result;

// Runs the op on [[1, 2, 3], [4, 5, 200]], as each of its inputs.
static kiln_status run_op(kiln_op op, const kiln_attr *attrs, size_t count)
{
    const kiln_desc bytes = DESC(KILN_U8, 2, 3);
    const size_t inputs = strcmp(op.name, "mul") == 0 ? 2 : 1;
    kiln_desc output;
    op.attrs = attrs;
    op.attr_count = count;
    kiln_status status =
        kiln_context_infer(fixture.context, &op, (const kiln_desc *[]){&bytes, &bytes}, inputs,
                           &output, sizeof output);
    if (status == KILN_OK) {
        kiln_tensor *input = tensor_of(bytes, VALUES(1, 2, 3, 4, 5, 200));
        result = tensor_new(output);
        status = kiln_run(fixture.queue, &op, (kiln_tensor *[]){input, input}, inputs, result);
        DESTROY(input);
    }
    return status;
}

#define RUN(name, ...) run_op(kiln_op_make(name), ATTRS(__VA_ARGS__))
#define GIVES(call, ...) (OK(call), EXPECT_HOLDS(result, __VA_ARGS__), DESTROY(result))
#define REFUSED(call, words) FAILS(call, KILN_INVALID_ARGUMENT, words)

Test(attributes, of_every_kind_reach_the_kernel)
{
    GIVES(RUN("sum", kiln_attr_int("axes", -1)), 6, 209);
    GIVES(RUN("sum", kiln_attr_word("axes", "ALL")), 215);
    GIVES(RUN("sum", kiln_attr_word("axes", "none")), 1, 2, 3, 4, 5, 200);
    GIVES(RUN("permute", INTS("axes", -1, 0)), 1, 4, 2, 5, 3, 200);
    GIVES(RUN("reverse", INTS("axes", 0, 1, 0)), 200, 5, 4, 3, 2, 1);
    GIVES(RUN("mul", kiln_attr_real("scale", 0.5), kiln_attr_word("round", "half-up"),
              kiln_attr_int("overflow", KILN_SATURATE)),
          1, 2, 5, 8, 13, 255);
    GIVES(RUN("mul", INTS("scale", 1, 255)), 0, 0, 0, 0, 0, 157);
    GIVES(RUN("mul", kiln_attr_reals("scale", LIST(double, 0.25, 1), 2),
              kiln_attr_word("round", "Zero")),
          0, 1, 2, 4, 6, 16);
    GIVES(RUN("pad", INTS("before", 0, 1), kiln_attr_int("value", 9)), 9, 1, 2, 3, 9, 4, 5, 200);
    GIVES(RUN("pad", INTS("after", 0, 1), kiln_attr_word("mode", "reflect")), 1, 2, 3, 2, 4, 5, 200,
          5);

    kiln_desc kept;
    OK(RUN("sum", kiln_attr_int("axes", 0), kiln_attr_int("keep_dims", 1)));
    OK(kiln_tensor_get_desc(result, &kept, sizeof kept));
    cr_expect(kept.rank == 2 && kept.shape[0] == 1 && kept.shape[1] == 3);
    DESTROY(result);
}

Test(attributes, mix_with_fields_that_say_other_things)
{
    kiln_op op = kiln_op_make("mul");
    op.overflow = KILN_SATURATE;
    GIVES(run_op(op, ATTRS(kiln_attr_int("scale", 2))), 2, 8, 18, 32, 50, 255);
    REFUSED(run_op(op, ATTRS(kiln_attr_word("overflow", "wrap"))), "overflow is given twice");
}

Test(attributes, a_mistake_is_named)
{
    REFUSED(RUN("sum", kiln_attr_int("axis", 0)), "no option \"axis\"; the op has axes, keep_dims");
    REFUSED(RUN("copy", kiln_attr_int("axes", 0)), "the op has none");
    REFUSED(RUN("sum", kiln_attr_real("axes", 0.5)), "axes takes whole numbers");
    REFUSED(RUN("sum", INTS("axes", INT64_C(1) << 32)), "axis 4294967296 is out of range");
    REFUSED(RUN("sum", kiln_attr_int("keep_dims", 2)), "keep_dims takes 0 or 1");
    REFUSED(RUN("reverse", kiln_attr_ints("axes", (const int64_t[17]){0}, 17)), "the limit is 16");
    REFUSED(RUN("mul", kiln_attr_word("round", "up")),
            "round takes half-even, half-up or zero, not \"up\"");
    REFUSED(RUN("mul", kiln_attr_int("round", 3)), "not the number 3");
    REFUSED(RUN("mul", INTS("scale", 1, 2, 3)), "a numerator and a denominator");
    REFUSED(RUN("pad", INTS("before", 1)), "before has 1 widths, but the tensor has 2 axes");
    REFUSED(RUN("pad", INTS("after", 0, -1)), "after is negative on axis 1");
    REFUSED(RUN("pad", kiln_attr_word("value", "9")), "value takes a number");
    REFUSED(RUN("pad", kiln_attr_int("value", 256)), "u8 cannot hold");
    REFUSED(RUN("sum", kiln_attr_int(NULL, 0)), "name is null");
    REFUSED(RUN("sum", kiln_attr_word("axes", NULL)), "axes is null");
    REFUSED(RUN("sum", kiln_attr_ints("axes", NULL, 1)), "axes is null");
    REFUSED(RUN("sum", {.name = "axes", .kind = (kiln_attr_kind)9}), "unknown kind 9");
    REFUSED(run_op(kiln_op_make("sum"), NULL, 1), "the list of attributes is null");
}
