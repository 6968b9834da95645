// Inference and validation, which need no device.
#include "support/call.h"

#include <math.h>

BUNDLE_SUITE(validation);

static call unary(const char *name, kiln_desc input)
{
    call op = call_make(name);
    call_input(&op, input);
    return op;
}

static call binary(const char *name, kiln_desc a, kiln_desc b)
{
    call op = unary(name, a);
    call_input(&op, b);
    return op;
}

static call along(const char *name, kiln_desc input, const int32_t *axes, size_t axis_count)
{
    call op = unary(name, input);
    for (size_t i = 0; i < axis_count; i++) {
        call_axis(&op, axes[i]);
    }
    return op;
}

#define ALONG(name, input, ...)                                                                    \
    along(name, input, LIST(int32_t, __VA_ARGS__), LIST_COUNT(int32_t, __VA_ARGS__))

static kiln_desc inferred;

static kiln_status infer_in(const kiln_bundle *bundle, call self)
{
    const kiln_op op = call_op(&self);
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    call_input_descs(&self, inputs);
    memset(&inferred, 0xA5, sizeof inferred);
    return kiln_op_infer(bundle, &op, inputs, self.input_count, &inferred, sizeof inferred);
}

static kiln_status infer(call self)
{
    return infer_in(default_bundle(), self);
}

static kiln_status validate(call self, kiln_desc output)
{
    const kiln_op op = call_op(&self);
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    call_input_descs(&self, inputs);
    return kiln_op_validate(default_bundle(), &op, inputs, self.input_count, &output);
}

static kiln_desc vector_of(kiln_type type)
{
    return is_class(type, CLASS_QUANTISED) ? quantised(DESC(type, 5), 0.5F, 3) : DESC(type, 5);
}

static void expect_output(call self, kiln_type type)
{
    const kiln_desc expected = call_output(&self, type)->desc;
    OK(infer(self));
    cr_expect(inferred.size == sizeof inferred && inferred.type == type &&
                  inferred.rank == expected.rank && !inferred.strided &&
                  inferred.step == expected.step && inferred.zero_point == expected.zero_point &&
                  memcmp(inferred.shape, expected.shape, sizeof expected.shape) == 0 &&
                  memcmp(inferred.pad_after, expected.pad_after, sizeof expected.pad_after) == 0,
              "%s\n  inferred %s", call_text(&self), kiln_type_name(inferred.type));
}

Test(validation, outputs_have_their_default_types)
{
    for (kiln_type type = KILN_U8; type <= KILN_QI16; type++) {
        kiln_desc input = vector_of(type);
        input.pad_after[0] = 2;
        expect_output(unary("reverse", input), type);
        expect_output(binary("mul", input, input), type);
        if (type == KILN_C64) {
            continue;
        }
        const bool is_integer = is_class(type, CLASS_INTEGER);
        const kiln_type wide = facts_of(type)->lowest < 0 ? KILN_I64 : KILN_U64;
        expect_output(ALONG("sum", input, 0), is_integer ? wide : type);
        expect_output(ALONG("sum_square", input, 0), is_integer ? wide : type);
        expect_output(ALONG("prod", input, 0), is_integer ? wide : type);
        expect_output(ALONG("mean", input, 0), is_integer ? KILN_F32 : type);
        expect_output(ALONG("min", input, 0), type);
        expect_output(ALONG("argmax", input, 0), KILN_I64);
    }
    expect_output(binary("mul", vector_of(KILN_U8), vector_of(KILN_I16)), KILN_I16);
    expect_output(binary("less", DESC(KILN_F32, 2, 1), DESC(KILN_F32, 0)), KILN_BOOL);
    expect_output(ALONG("any", vector_of(KILN_F32), 0), KILN_BOOL);
    expect_output(unary("quantize", vector_of(KILN_F32)), KILN_QU8);
    expect_output(unary("dequantize", vector_of(KILN_QI8)), KILN_F32);
}

Test(validation, messages_name_the_cause_and_the_way_out)
{
    INVALID(infer(binary("mul", DESC(KILN_F32, 2, 3), DESC(KILN_F32, 4, 3))));
    cr_expect_str_eq(kiln_last_error(),
                     "mul: shapes [2, 3] and [4, 3] do not broadcast (axis 0: 2 and 4)");

    // The first bundle is that of tests/bundles/own.lua.
    const call sum = ALONG("sum", vector_of(KILN_F16), 0);
    FAILS(infer_in(fixture.bundles[0], sum), KILN_MISSING_KERNEL,
          ".kiln has no kernel for sum on f16; add to the manifest: "
          "reduce { ops = { \"sum\" }, types = { \"f16\" } }");
    FAILS(infer(unary("tanh", vector_of(KILN_BF16))), KILN_MISSING_KERNEL,
          "tanh { types = { \"bf16\" } }");
    FAILS(infer_in(fixture.bundles[0], unary("tanh", vector_of(KILN_F32))), KILN_MISSING_KERNEL,
          "tanh { types = { \"f32\" } }");
    call cast = unary("cast", vector_of(KILN_U16));
    cast.op.output_type = KILN_I8;
    FAILS(infer(cast), KILN_MISSING_KERNEL, "cast { types = { \"u16->i8\" } }");

    cr_expect(infer(unary("no_such_op", vector_of(KILN_F32))) != KILN_OK &&
              strstr(kiln_last_error(), "no_such_op"));
}

Test(validation, wrong_axes_and_shapes_are_refused)
{
    const kiln_desc matrix = DESC(KILN_F32, 2, 3);
    static const char *const with_axes[] = {"reverse", "sum", "argmax", "softmax"};
    for (size_t i = 0; i < COUNT(with_axes); i++) {
        FAILS(infer(ALONG(with_axes[i], matrix, 2)), KILN_INVALID_ARGUMENT, "axis");
        FAILS(infer(ALONG(with_axes[i], matrix, -3)), KILN_INVALID_ARGUMENT, "axis");
        INVALID(infer(ALONG(with_axes[i], matrix, INT32_MIN)));
        INVALID(infer(ALONG(with_axes[i], SCALAR_DESC(KILN_F32), 0)));
    }
    INVALID(infer(ALONG("sum", matrix, 1, -1)));
    INVALID(infer(ALONG("argmax", DESC(KILN_F32, 2, 3, 4), 0, 1)));
    INVALID(infer(ALONG("softmax", matrix, 0, 1)));
    INVALID(infer(ALONG("permute", matrix, 0, 0)));
    INVALID(infer(ALONG("permute", matrix, 1)));
    static const char *const without_identity[] = {"min", "max", "argmin", "argmax"};
    for (size_t i = 0; i < COUNT(without_identity); i++) {
        INVALID(infer(ALONG(without_identity[i], DESC(KILN_F32, 3, 0), 1)));
        OK(infer(ALONG(without_identity[i], DESC(KILN_F32, 3, 0), 0)));
    }

    INVALID(infer(binary("reverse", matrix, DESC(KILN_I32, 5))));
    INVALID(infer(binary("reverse", matrix, DESC(KILN_I32, 1, 1))));
    INVALID(infer(binary("reverse", matrix, DESC(KILN_F32, 1))));
    INVALID(infer(unary("mul", matrix)));
    INVALID(infer(binary("neg", matrix, matrix)));
    INVALID(validate(unary("neg", matrix), DESC(KILN_F32, 3, 2)));
    INVALID(validate(unary("copy", matrix), DESC(KILN_F32, 1, 3)));
    INVALID(validate(ALONG("sum", matrix, 0), DESC(KILN_F32, 1, 3)));
    INVALID(validate(unary("reverse", matrix), DESC(KILN_I32, 2, 3)));
    INVALID(validate(unary("reverse", vector_of(KILN_QU8)), quantised(DESC(KILN_QU8, 5), 1, 3)));

    const int64_t most_i32 = (int64_t)INT32_MAX + 1;
    OK(validate(ALONG("argmax", DESC(KILN_U8, most_i32), 0), SCALAR_DESC(KILN_I32)));
    OK(validate(ALONG("argmax", DESC(KILN_U8, most_i32 + 1), 0), SCALAR_DESC(KILN_U32)));
    INVALID(validate(ALONG("argmax", DESC(KILN_U8, most_i32 + 1), 0), SCALAR_DESC(KILN_I32)));
    INVALID(validate(ALONG("argmax", DESC(KILN_U8, 2 * most_i32 + 1), 0), SCALAR_DESC(KILN_U32)));
}

Test(validation, types_that_no_manifest_could_give_are_not_missing_kernels)
{
    const call wrong[] = {
        binary("add", vector_of(KILN_F32), vector_of(KILN_F16)),
        binary("div", vector_of(KILN_I32), vector_of(KILN_I32)),
        binary("mul", vector_of(KILN_BOOL), vector_of(KILN_BOOL)),
        unary("neg", vector_of(KILN_C64)),
        unary("sqrt", vector_of(KILN_U8)),
        unary("dequantize", vector_of(KILN_F32)),
        unary("softmax", vector_of(KILN_I32)),
        ALONG("sum", vector_of(KILN_C64), 0),
        unary("softmax", vector_of(KILN_BOOL)),
    };
    for (size_t i = 0; i < COUNT(wrong); i++) {
        const kiln_status status = infer(wrong[i]);
        cr_expect(status == KILN_INVALID_ARGUMENT || status == KILN_UNSUPPORTED,
                  "case %zu gave status %d: %s", i, status, kiln_last_error());
    }
}

static call scaled(kiln_type type, double numerator, double denominator)
{
    call product = binary("mul", vector_of(type), vector_of(type));
    product.op.scale = (kiln_ratio){numerator, denominator};
    return product;
}

Test(validation, scales_follow_the_type)
{
    const kiln_ratio wrong[] = {{-1, 1}, {1, -2}, {1, 0}, {0, 0}, {NAN, 1}, {INFINITY, 1}};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        FAILS(infer(scaled(KILN_F32, wrong[i].numerator, wrong[i].denominator)),
              KILN_INVALID_ARGUMENT, "scale");
    }
    OK(infer(scaled(KILN_I16, 1, 3)));
    OK(infer(scaled(KILN_I32, 2, 510)));
    OK(infer(scaled(KILN_I32, 0x1p-15, 1)));
    OK(infer(scaled(KILN_I64, 7, 7)));
    FAILS(infer(scaled(KILN_I32, 1, 3)), KILN_UNSUPPORTED, "scale");
    FAILS(infer(scaled(KILN_I32, 1, 65536)), KILN_UNSUPPORTED, "scale");
    FAILS(infer(scaled(KILN_U64, 1, 2)), KILN_UNSUPPORTED, "scale");
}

static kiln_status fill_with(kiln_type type, kiln_scalar value)
{
    call fill = call_make("fill");
    fill.op.value = value;
    return validate(fill, vector_of(type));
}

Test(validation, constants_must_fit_their_type)
{
    OK(fill_with(KILN_U8, kiln_real(255)));
    OK(fill_with(KILN_I64, kiln_real(-0x1p63)));
    OK(fill_with(KILN_F16, kiln_uint(UINT64_MAX)));
    INVALID(fill_with(KILN_U8, kiln_int(256)));
    INVALID(fill_with(KILN_QU8, kiln_int(-1)));
    INVALID(fill_with(KILN_I32, kiln_real(0.5)));
    INVALID(fill_with(KILN_I32, kiln_real(NAN)));
    INVALID(fill_with(KILN_I64, kiln_uint(UINT64_MAX)));
    INVALID(fill_with(KILN_I64, kiln_real(0x1p63)));
    INVALID(fill_with(KILN_U64, kiln_int(-1)));
    INVALID(fill_with(KILN_U64, kiln_real(0x1p64)));
    INVALID(fill_with(KILN_F32, kiln_complex(1, 1)));
    INVALID(fill_with(KILN_F32, (kiln_scalar){.kind = (kiln_scalar_kind)9}));
}

Test(validation, options_must_suit_the_op)
{
    const kiln_desc input = vector_of(KILN_F32);
    call wrong[24];
    size_t count = 0;
#define WRONG(base) (wrong[count++] = (base), &wrong[count - 1])
    WRONG(unary("neg", input))->op.size = 0;
    WRONG(unary("neg", input))->op.name = NULL;
    WRONG(unary("neg", input))->op.output_type = (kiln_type)99;
    WRONG(unary("neg", input))->op.flags = KILN_KEEP_DIMS;
    WRONG(unary("neg", input))->op.axis_count = 1;
    WRONG(unary("neg", input))->op.scale.denominator = 2;
    WRONG(unary("neg", input))->op.overflow = KILN_SATURATE;
    WRONG(unary("neg", input))->op.rounding = KILN_ROUND_ZERO;
    WRONG(unary("neg", input))->op.before[0] = 1;
    WRONG(unary("neg", input))->op.mode = KILN_BORDER_REFLECT;
    WRONG(unary("neg", input))->op.value = kiln_int(1);
    call_param(WRONG(unary("neg", input)), "alpha", kiln_int(1));
    call_param(WRONG(unary("clamp", input)), NULL, kiln_int(1));
    call_param(WRONG(unary("clamp", vector_of(KILN_U8))), "max", kiln_int(256));
    WRONG(unary("sum", input))->op.flags = 1U << 20;
    WRONG(ALONG("sum", input, 0))->op.flags = KILN_ALL_AXES;
    WRONG(scaled(KILN_U8, 1, 1))->op.rounding = (kiln_rounding)3;
    WRONG(scaled(KILN_U8, 1, 1))->op.overflow = (kiln_overflow)2;
    WRONG(unary("pad", input))->op.mode = KILN_BORDER_UNDEFINED;
    WRONG(unary("pad", input))->op.mode = (kiln_border_mode)5;
    WRONG(unary("pad", input))->op.before[0] = -1;
    WRONG(unary("pad", input))->op.after[0] = INT64_MAX;
    WRONG(unary("pad", DESC(KILN_F32, 0)))->op.mode = KILN_BORDER_REPLICATE;
    wrong[count - 1].op.after[0] = 1;
    for (size_t i = 0; i < count; i++) {
        cr_expect(infer(wrong[i]) == KILN_INVALID_ARGUMENT, "case %zu", i);
    }
}
