#include "support/check.h"
#include "support/listing.h"

#include <math.h>

DEVICE_SUITE(mul);

static call product_of(kiln_type type, value_list a, value_list b)
{
    call product = call_make("mul");
    call_vector(&product, type, a);
    call_vector(&product, type, b);
    return product;
}

static void check_each_policy(call *product)
{
    for (int rounding = KILN_ROUND_HALF_EVEN; rounding <= KILN_ROUND_ZERO; rounding++) {
        for (int overflow = KILN_WRAP; overflow <= KILN_SATURATE; overflow++) {
            product->op.rounding = (kiln_rounding)rounding;
            product->op.overflow = (kiln_overflow)overflow;
            check_call(product);
        }
    }
}

static void check_each_exact_scale(call *product)
{
    for (int shift = 0; shift <= 16; shift++) {
        product->op.scale.denominator = shift < 16 ? 1 << shift : 255;
        check_each_policy(product);
    }
}

static bool is_integer_product(const signature *types, size_t input_size)
{
    return strcmp(types->op, "mul") == 0 && is_class(types->output, CLASS_INTEGER) &&
           facts_of(types->inputs[0])->size == input_size &&
           facts_of(types->inputs[1])->size == input_size;
}

static void check_listed_products(size_t input_size, value_list a, value_list b)
{
    const listing *list = bundle_listing();
    size_t checked = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        const signature *types = &list->signatures[i];
        if (is_integer_product(types, input_size)) {
            call product = product_of(types->inputs[0], a, b);
            product.inputs[1].desc.type = types->inputs[1];
            call_output(&product, types->output);
            check_each_exact_scale(&product);
            checked++;
        }
    }
    cr_expect(checked > 0, "no product of %zu-byte integers is listed", input_size);
}

Test(mul, every_8_bit_product_under_every_exact_rule)
{
    static number a[256 * 256];
    static number b[256 * 256];
    for (size_t i = 0; i < COUNT(a); i++) {
        a[i] = (number)(i >> 8);
        b[i] = (number)(i & 255);
    }
    check_listed_products(1, (value_list){a, COUNT(a)}, (value_list){b, COUNT(b)});
}

// Products at and beside a half step of each scale, small and at the ends of the range.
Test(mul, wider_products_round_exactly)
{
    enum { SIDE = 96 };
    static number a[SIDE * SIDE];
    static number b[SIDE * SIDE];
    number factors[SIDE] = {127, 255, 382, -127, -255, -382};
    for (int i = 6; i < SIDE; i++) {
        const int shift = (i - 6) / 5;
        const number power = ldexpl(1, shift < 16 ? shift : 14 + shift);
        factors[i] = LIST(number, power, power - 1, -power, 1 - power, 3 * power)[(i - 6) % 5];
    }
    for (size_t i = 0; i < COUNT(a); i++) {
        a[i] = factors[i / SIDE];
        b[i] = factors[i % SIDE];
    }
    check_listed_products(2, (value_list){a, COUNT(a)}, (value_list){b, COUNT(b)});
    check_listed_products(4, (value_list){a, COUNT(a)}, (value_list){b, COUNT(b)});
}

static void check_saturated_tails(void)
{
    for (int64_t length = 1; length <= 70; length++) {
        call square = call_make("mul");
        call_values(&square, DESC(KILN_U16, length), VALUES(5000, 60000));
        call_values(&square, DESC(KILN_U16, length), VALUES(5000, 60000));
        square.op.overflow = KILN_SATURATE;
        check_gives(&square, KILN_U16, VALUES(65535));
    }
}

Test(mul, integer_examples)
{
    check_saturated_tails();

    const value_list a = VALUES(200, 100, 50, 10);
    const value_list b = VALUES(200, 3, 6, 30);
    call bytes = product_of(KILN_U8, a, b);
    check_gives(&bytes, KILN_U8, VALUES(64, 44, 44, 44));
    check_gives(&bytes, KILN_I16, VALUES(40000 - 65536, 300, 300, 300));
    bytes.op.overflow = KILN_SATURATE;
    check_gives(&bytes, KILN_U8, VALUES(255));
    check_gives(&bytes, KILN_I16, VALUES(32767, 300, 300, 300));
    bytes.op.scale.denominator = 255;
    check_gives(&bytes, KILN_U8, VALUES(157, 1, 1, 1));

    call halves = product_of(KILN_I16, VALUES(-3, -1, 1, 3, 5), VALUES(1));
    halves.op.scale.denominator = 2;
    check_gives(&halves, KILN_I16, VALUES(-2, 0, 0, 2, 2));
    halves.op.rounding = KILN_ROUND_HALF_UP;
    check_gives(&halves, KILN_I16, VALUES(-1, 0, 1, 2, 3));
    halves.op.rounding = KILN_ROUND_ZERO;
    check_gives(&halves, KILN_I16, VALUES(-1, 0, 0, 1, 2));

    call wide = product_of(KILN_I64, VALUES(INT64_MIN, INT64_MAX, -3), VALUES(-1, -2, 5));
    check_gives(&wide, KILN_I64, VALUES(INT64_MIN, 2, -15));
    wide.op.overflow = KILN_SATURATE;
    check_gives(&wide, KILN_I64, VALUES(INT64_MAX, INT64_MIN, -15));

    call codes = product_of(KILN_QI16, VALUES(-32768, 300), VALUES(-32768, -2));
    codes.inputs[0].desc = quantised(codes.inputs[0].desc, 0.25F, 9);
    check_gives(&codes, KILN_I32, VALUES(1 << 30, -600));
}

Test(mul, other_examples)
{
    const value_list column = VALUES(1, 2);
    const value_list row = VALUES(10, 20, 30);
    for (int swapped = 0; swapped < 2; swapped++) {
        call outer = product_of(KILN_F32, swapped ? row : column, swapped ? column : row);
        outer.inputs[swapped].desc = DESC(KILN_F32, 2, 1);
        check_gives(&outer, KILN_F32, VALUES(10, 20, 30, 20, 40, 60));
    }

    call codes = product_of(KILN_QU8, VALUES(3, 4), VALUES(5));
    codes.inputs[0].desc.step = codes.inputs[1].desc.step = 0.5F;
    call_output(&codes, KILN_QU8)->values = VALUES(30, 40);
    codes.output.desc.step = 0.125F;
    check_call(&codes);

    call pairs = product_of(KILN_C64, VALUES(1, 2, 0, 1), VALUES(3, 4, 0, 1));
    check_gives(&pairs, KILN_C64, VALUES(-5, 10, -1, 0));
    pairs.op.scale.denominator = 2;
    check_gives(&pairs, KILN_C64, VALUES(-2.5, 5, -0.5, 0));

    // The product is beyond f16, but not beyond the f32 in which it is scaled.
    call halves = product_of(KILN_F16, VALUES(1024, 3), VALUES(1024, 683));
    check_gives(&halves, KILN_F16, VALUES(INFINITY, 2048));
    halves.op.scale.denominator = 1024;
    check_gives(&halves, KILN_F16, VALUES(1024, 2));
}
