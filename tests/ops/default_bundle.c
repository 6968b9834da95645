// What cache/default.lua promises, written out a second time.
#include "support/check.h"
#include "support/draw.h"

BUNDLE_SUITE(default_signatures);
DEVICE_SUITE(default_kernels);

#define FLOATS "f16 f32"
#define COMMON "u8 i16 i32 f16 f32"
#define REAL COMMON " i8 u16 u32 u64 i64 bf16 f64 qu8 qi8 qi16"
#define CAST_PARTNERS "bool u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f64"

// Each op on each type. In a signature T stands for the type, and the last word is the output.
static const struct {
    const char *ops;
    const char *signature;
    const char *types;
} promises[] = {
    {"reverse permute copy pad", "T T", REAL " bool c64"},
    {"fill fill_border", "T", REAL " bool c64"},
    {"mul", "T T T", REAL " c64"},
    {"mul", "u8 T i16", "u8 i16"},
    {"mul", "T u8 i16", "i16"},
    {"mul", "T T i32", "qi16"},
    {"sum sum_square mean prod min max", "T T", REAL},
    {"sum sum_square prod", "T u64", "u8 u16 u32"},
    {"sum sum_square prod", "T i64", "i8 i16 i32"},
    {"sum sum_square mean prod min max", "T f32", "f16 bf16 qu8 qi8 qi16"},
    {"mean", "T f32", "u8 i8 u16 i16 u32 i32 u64 i64"},
    {"argmin argmax", "T i64", REAL},
    {"argmin argmax", "T i32", REAL},
    {"argmin argmax", "T u32", REAL},
    {"l1 l2 softmax log_softmax", "T T", FLOATS},
    {"sum", "T i64", "bool"},
    {"mean", "T f32", "bool"},
    {"max", "T T", "bool"},
    {"any all", "T bool", FLOATS " bool"},
    {"add sub minimum maximum", "T T T", FLOATS " u8 i32 bf16"},
    {"div pow squared_difference", "T T T", FLOATS},
    {"equal not_equal less less_equal greater greater_equal", "T T bool", FLOATS},
    {"where", "bool T T T", FLOATS},
    {"clamp", "T T", FLOATS " u8 i32 bf16"},
    {"neg abs sqrt rsqrt exp log floor ceil round", "T T", FLOATS},
    {"relu leaky_relu sigmoid tanh gelu silu hard_swish", "T T", FLOATS},
    {"expm1 log1p erf sin cos tan asin acos atan sinh cosh asinh acosh atanh", "T T", "f32"},
    {"softplus sign", "T T", "f32"},
    {"is_nan", "T bool", "f32"},
    {"fmod mod", "T T T", "f32 i32"},
    {"quotient bitwise_and bitwise_or bitwise_xor shift_left shift_right", "T T T", "i32"},
    {"bitwise_not", "T T", "i32"},
    {"logical_and logical_or", "T T T", "bool"},
    {"logical_not", "T T", "bool"},
    {"cast", "T f32", CAST_PARTNERS},
    {"cast", "f32 T", CAST_PARTNERS},
    {"cast", "T f16", "u8 i32"},
    {"cast", "f16 T", "u8 i32"},
    {"cast", "T i32", "u8 i64"},
    {"cast", "i32 T", "u8 i64"},
    {"quantize", "f32 T", "qu8 qi8 qi16"},
    {"quantize", "f16 T", "qu8 qi8 qi16"},
    {"dequantize", "T f32", "qu8 qi8 qi16"},
    {"dequantize", "T f16", "qu8 qi8 qi16"},
};

static bool next_word(const char **text, char *word)
{
    const size_t length = strcspn(*text, " ");
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length + ((*text)[length] == ' ');
    return length > 0;
}

static void expect_signature(signature types, const char *pattern, kiln_type type)
{
    char word[MAX_NAME_BYTES];
    while (next_word(&pattern, word)) {
        const kiln_type named = strcmp(word, "T") == 0 ? type : kiln_type_from_name(word);
        *(*pattern ? &types.inputs[types.input_count++] : &types.output) = named;
    }
    call drawn;
    draw_call(&drawn, &types, &any_shape, 100);
    const kiln_op op = call_op(&drawn);
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    call_input_descs(&drawn, inputs);
    cr_expect(kiln_op_validate(default_bundle(), &op, inputs, drawn.input_count,
                               &drawn.output.desc) == KILN_OK,
              "%s\n  %s", call_text(&drawn), kiln_last_error());
}

Test(default_signatures, hold_every_promise)
{
    for (size_t i = 0; i < COUNT(promises); i++) {
        signature types = {0};
        char name[MAX_NAME_BYTES];
        for (const char *ops = promises[i].ops; next_word(&ops, types.op);) {
            for (const char *names = promises[i].types; next_word(&names, name);) {
                expect_signature(types, promises[i].signature, kiln_type_from_name(name));
            }
        }
    }
}

static void expect_fast(const char *name, kiln_desc input, size_t input_count, int32_t axis)
{
    call op = call_make(name);
    for (size_t i = 0; i < input_count; i++) {
        call_input(&op, input);
    }
    if (input_count == 1) {
        call_axis(&op, axis);
    }
    call_output(&op, strcmp(name, "argmax") == 0 ? KILN_I64 : input.type);
    kiln_plan *plan = plan_call(&op);
    cr_assert(plan);
    cr_expect(!strstr(info_of(plan).strategy, "general"), "%s\n  is not fast", call_text(&op));
    cr_expect(info_of(plan).scratch_bytes <= 1 << 20, "%s\n  needs much scratch", call_text(&op));
    OK(kiln_plan_destroy(plan));
}

Test(default_kernels, common_types_take_fast_strategies)
{
    char name[MAX_NAME_BYTES];
    for (const char *names = COMMON; next_word(&names, name);) {
        const kiln_desc image = DESC(kiln_type_from_name(name), 1083, 1921);
        expect_fast("mul", image, 2, 0);
        for (int32_t axis = 0; axis < 2; axis++) {
            expect_fast("reverse", image, 1, axis);
            expect_fast("sum", image, 1, axis);
            expect_fast("argmax", image, 1, axis);
            if (is_class(image.type, CLASS_FLOAT)) {
                expect_fast("softmax", image, 1, axis);
            }
        }
    }
    expect_fast("add", DESC(KILN_U8, 1083, 1921), 2, 0);
    expect_fast("add", DESC(KILN_BF16, 1083, 1921), 2, 0);
    expect_fast("sum", DESC(KILN_BF16, 1083, 1921), 1, 0);
    expect_fast("sum", DESC(KILN_BF16, 1083, 1921), 1, 1);
}
