// Results worked out from docs/ops.md. They hold the reference to the manual as well.
#include "engines/tests.h"
#include "support/check.h"

#include <math.h>

DEVICE_SUITE(elementwise);

typedef struct example {
    const char *op;
    kiln_type input;
    kiln_type output;
    value_list a;
    value_list b;
    value_list expected;
} example;

#define NONE ((value_list){NULL, 0})

static void check_examples(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        call op = call_make(examples[i].op);
        call_vector(&op, examples[i].input, examples[i].a);
        if (examples[i].b.count) {
            call_vector(&op, examples[i].input, examples[i].b);
        }
        check_gives(&op, examples[i].output, examples[i].expected);
    }
}

Test(elementwise, arithmetic_examples)
{
    const value_list left = VALUES(1, 2, 3, NAN);
    const value_list two = VALUES(2);
    const value_list halves = VALUES(-2.5, -0.5, 0.5, 1.5, 2.5);
    const example examples[] = {
        {"add", KILN_U8, KILN_U8, VALUES(200, 1), VALUES(100), VALUES(44, 101)},
        {"sub", KILN_U8, KILN_U8, VALUES(1, 9), two, VALUES(255, 7)},
        {"add", KILN_I32, KILN_I32, VALUES(INT32_MAX), VALUES(1), VALUES(INT32_MIN)},
        {"add", KILN_F16, KILN_F16, VALUES(2048, 2050), VALUES(1), VALUES(2048, 2052)},
        {"squared_difference", KILN_U8, KILN_U8, VALUES(0, 22), two, VALUES(4, 144)},
        {"minimum", KILN_F32, KILN_F32, VALUES(1, NAN, 3), VALUES(NAN, 2, 2), VALUES(NAN, NAN, 2)},
        {"maximum", KILN_F32, KILN_F32, VALUES(1, NAN, 3), VALUES(NAN, 2, 2), VALUES(NAN, NAN, 3)},
        {"div", KILN_F32, KILN_F32, VALUES(1, -1, 0), VALUES(0), VALUES(INFINITY, -INFINITY, NAN)},
        {"equal", KILN_F32, KILN_BOOL, left, two, VALUES(0, 1, 0, 0)},
        {"not_equal", KILN_F32, KILN_BOOL, left, two, VALUES(1, 0, 1, 1)},
        {"less", KILN_F32, KILN_BOOL, left, two, VALUES(1, 0, 0, 0)},
        {"less_equal", KILN_F32, KILN_BOOL, left, two, VALUES(1, 1, 0, 0)},
        {"greater", KILN_F32, KILN_BOOL, left, two, VALUES(0, 0, 1, 0)},
        {"greater_equal", KILN_F32, KILN_BOOL, left, two, VALUES(0, 1, 1, 0)},
        {"equal", KILN_BOOL, KILN_BOOL, VALUES(0, 1, 128), two, VALUES(0, 1, 1)},
        {"abs", KILN_I8, KILN_I8, VALUES(-128, -5, 5), NONE, VALUES(-128, 5, 5)},
        {"neg", KILN_U16, KILN_U16, VALUES(0, 1), NONE, VALUES(0, 65535)},
        {"round", KILN_F32, KILN_F32, halves, NONE, VALUES(-2, 0, 0, 2, 2)},
        {"floor", KILN_F32, KILN_F32, halves, NONE, VALUES(-3, -1, 0, 1, 2)},
        {"ceil", KILN_F32, KILN_F32, halves, NONE, VALUES(-2, 0, 1, 2, 3)},
        {"relu", KILN_F32, KILN_F32, VALUES(-1, 2, NAN), NONE, VALUES(0, 2, NAN)},
        {"log", KILN_F32, KILN_F32, VALUES(1, 0, -1), NONE, VALUES(0, -INFINITY, NAN)},
        {"sigmoid", KILN_F16, KILN_F16, VALUES(-1000, 0, 1000), NONE, VALUES(0, 0.5, 1)},
        {"hard_swish", KILN_F16, KILN_F16, VALUES(-4, 1.5, 4), NONE, VALUES(0, 1.125, 4)},
        {"gelu", KILN_F16, KILN_F16, VALUES(1, 20), NONE, VALUES(1723.0 / 2048, 20)},
        {"silu", KILN_F16, KILN_F16, VALUES(1, 20), NONE, VALUES(1497.0 / 2048, 20)},
        {"leaky_relu", KILN_F16, KILN_F16, VALUES(-100, 3), NONE, VALUES(-1, 3)},
    };
    check_examples(examples, COUNT(examples));

    call choice = call_make("where");
    call_vector(&choice, KILN_BOOL, VALUES(0, 1, 2, 128));
    call_vector(&choice, KILN_F32, VALUES(NAN, 1, 2, 3));
    call_vector(&choice, KILN_F32, VALUES(-1));
    check_gives(&choice, KILN_F32, VALUES(-1, 1, 2, 3));

    call clamp = call_make("clamp");
    call_vector(&clamp, KILN_F32, VALUES(-INFINITY, 1, INFINITY, NAN));
    check_gives(&clamp, KILN_F32, VALUES(-INFINITY, 1, INFINITY, NAN));
    call_param(&clamp, "min", kiln_int(0));
    check_gives(&clamp, KILN_F32, VALUES(0, 1, INFINITY, NAN));
    call_param(&clamp, "max", kiln_real(-2));
    check_gives(&clamp, KILN_F32, VALUES(-2, -2, -2, NAN));

    call wide = call_make("clamp");
    call_vector(&wide, KILN_I64, VALUES(INT64_MIN, INT64_MAX));
    call_param(&wide, "max", kiln_int(INT64_MAX - 1));
    check_gives(&wide, KILN_I64, VALUES(INT64_MIN, INT64_MAX - 1));
}

Test(elementwise, conversion_examples)
{
    const value_list reals = VALUES(-1.9, 1.9, 1e30, -INFINITY, NAN);
    const example examples[] = {
        {"cast", KILN_F32, KILN_U8, reals, NONE, VALUES(0, 1, 255, 0, 0)},
        {"cast", KILN_F32, KILN_I32, reals, NONE, VALUES(-1, 1, INT32_MAX, INT32_MIN, 0)},
        {"cast", KILN_F32, KILN_U64, reals, NONE, VALUES(0, 1, UINT64_MAX, 0, 0)},
        {"cast", KILN_F32, KILN_BOOL, VALUES(0, -0.0, 0.1, NAN), NONE, VALUES(0, 0, 1, 1)},
        {"cast", KILN_BOOL, KILN_F32, VALUES(0, 1, 200), NONE, VALUES(0, 1, 1)},
        {"cast", KILN_I32, KILN_U8, VALUES(-1, 256, 300), NONE, VALUES(255, 0, 44)},
        {"cast", KILN_F32, KILN_F16, VALUES(2049, 2051, 65519, 65520, 0x1p-25, 0x1.8p-24), NONE,
         VALUES(2048, 2052, 65504, INFINITY, 0, 0x1p-23)},
        {"cast", KILN_F32, KILN_BF16, VALUES(257, 259, FLT_MAX, NAN), NONE,
         VALUES(256, 260, INFINITY, NAN)},
        {"cast", KILN_F64, KILN_F16, VALUES(2049 + 0x1p-30), NONE, VALUES(2050)},
        {"cast", KILN_I32, KILN_BF16, VALUES(0x1010001), NONE, VALUES(0x1000000)},
    };
    check_examples(examples, COUNT(examples));

    call encode = call_make("quantize");
    call_vector(&encode, KILN_F32, VALUES(0.25, 0.75, -1, 1e30, -INFINITY, NAN));
    call_output(&encode, KILN_QU8)->values = VALUES(11, 13, 9, 255, 0, 11);
    encode.output.desc = quantised(encode.output.desc, 0.5F, 11);
    check_call(&encode);

    call decode = call_make("dequantize");
    call_values(&decode, quantised(DESC(KILN_QI8, 3), 0.5F, -3), VALUES(-128, -3, 127));
    check_gives(&decode, KILN_F32, VALUES(-62.5, 0, 65));
}

static bool is_elementwise(const signature *types)
{
    return strcmp(engine_of(types->op)->name, "map") == 0;
}

Test(elementwise, every_f16_through_every_unary_op)
{
    static number values[UINT16_MAX + 1];
    for (size_t i = 0; i < COUNT(values); i++) {
        values[i] = number_load(KILN_F16, &(uint16_t){(uint16_t)i});
    }
    const listing *list = bundle_listing();
    size_t checked = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        const signature *types = &list->signatures[i];
        if (is_elementwise(types) && types->input_count == 1 && types->inputs[0] == KILN_F16) {
            call op = call_make(types->op);
            call_vector(&op, KILN_F16, (value_list){values, COUNT(values)});
            call_output(&op, types->output);
            check_call(&op);
            checked++;
        }
    }
    cr_expect(checked > 0);
}
