// The shapes and test matrices of the Arm Compute Library's own suite, outermost axis first.
#include "support/check.h"
#include "support/draw.h"
#include "support/random.h"

DEVICE_SUITE(acl_shapes);

typedef struct shape {
    int32_t rank;
    int64_t extents[5];
} shape;

static const shape small[] = {
    {2, {11, 11}},       {3, {7, 13, 27}}, {4, {2, 17, 27, 31}}, {4, {4, 2, 13, 27}},
    {4, {5, 3, 11, 11}}, {2, {9, 9}},      {4, {3, 1, 64, 128}},
};
static const shape small_4d[] = {
    {4, {3, 1, 7, 2}}, {4, {3, 5, 7, 7}}, {4, {2, 37, 13, 27}}, {4, {3, 21, 64, 128}}};
static const shape large[] = {
    {4, {4, 1, 131, 582}}, {2, {1083, 1921}}, {4, {3, 2, 485, 641}}, {2, {3117, 4159}}};
static const shape broadcast_pairs[][2] = {
    {{2, {9, 9}}, {3, {2, 1, 9}}},
    {{3, {2, 13, 27}}, {3, {2, 13, 1}}},
    {{4, {3, 5, 1, 128}}, {4, {3, 1, 64, 128}}},
    {{4, {4, 3, 9, 9}}, {3, {3, 1, 9}}},
    {{4, {4, 2, 13, 27}}, {1, {1}}},
    {{4, {5, 1, 1, 1}}, {4, {5, 3, 9, 9}}},
    {{5, {128, 2, 10, 16, 1}}, {5, {128, 1, 1, 1, 1}}},
    {{5, {128, 2, 10, 16, 1}}, {1, {128}}},
};
static const kiln_type common_types[] = {KILN_U8, KILN_I16, KILN_I32, KILN_F16, KILN_F32};

static kiln_desc desc_of(const shape *extents, kiln_type type)
{
    return draw_typed(kiln_desc_make(type, extents->rank, extents->extents), type);
}

static void check_product(const shape *a, const shape *b, kiln_type type)
{
    call product = call_make("mul");
    call_input(&product, desc_of(a, type));
    call_input(&product, desc_of(b, type));
    call_output(&product, type);
    check_call(&product);
}

static void check_along(const char *op, const shape *extents, unsigned axes, kiln_type type)
{
    call along = call_make(op);
    operand *input = call_input(&along, desc_of(extents, type));
    input->data = op_is(&along.op, "reverse") ? DATA_BITS : DATA_MODEST;
    if (op_is(&along.op, "prod")) {
        input->data = DATA_FACTORS;
    }
    draw_axis_list(&along, axes, extents->rank);
    call_output(&along, strncmp(op, "arg", 3) == 0 ? KILN_I32 : type);
    check_call(&along);
}

static void check_small_shape(const shape *extents)
{
    static const char *const reductions[] = {"sum", "sum_square", "mean",   "prod",
                                             "min", "max",        "argmin", "argmax"};
    for (size_t i = 0; i < COUNT(common_types); i++) {
        check_product(extents, extents, common_types[i]);
    }
    for (unsigned axes = 0; axes < 1U << extents->rank; axes++) {
        check_along("reverse", extents, axes, RANDOM_ITEM(common_types));
    }
    for (int32_t axis = 0; axis < extents->rank; axis++) {
        for (size_t i = 0; i < COUNT(reductions); i++) {
            check_along(reductions[i], extents, 1U << axis, RANDOM_ITEM(common_types));
        }
    }
}

Test(acl_shapes, small_and_broadcast)
{
    for (size_t i = 0; i < COUNT(small); i++) {
        check_small_shape(&small[i]);
    }
    for (size_t i = 0; i < COUNT(small_4d); i++) {
        check_small_shape(&small_4d[i]);
    }
    static const kiln_type types[] = {KILN_U8, KILN_I16, KILN_F16, KILN_F32, KILN_C64, KILN_QU8};
    for (size_t i = 0; i < COUNT(broadcast_pairs); i++) {
        for (size_t k = 0; k < COUNT(types); k++) {
            check_product(&broadcast_pairs[i][0], &broadcast_pairs[i][1], types[k]);
            check_product(&broadcast_pairs[i][1], &broadcast_pairs[i][0], types[k]);
        }
    }
}

Test(acl_shapes, large)
{
    static const kiln_type types[COUNT(large)] = {KILN_F16, KILN_I16, KILN_F32, KILN_U8};
    for (size_t i = 0; i < COUNT(large); i++) {
        const unsigned last = 1U << (large[i].rank - 1);
        check_product(&large[i], &large[i], types[i]);
        check_along("reverse", &large[i], last, types[i]);
        check_along("sum", &large[i], last >> 1, types[i]);
        check_along("argmax", &large[i], last, types[i]);
    }
}

typedef struct sides {
    int64_t top, right, bottom, left;
} sides;

static void check_border(const shape *extents, kiln_border_mode mode, int64_t width, sides padding)
{
    call border = call_make("fill_border");
    kiln_desc desc = desc_of(extents, (kiln_type)random_between(FIRST_TYPE, LAST_TYPE));
    const int32_t rows = desc.rank - 2;
    const int32_t columns = desc.rank - 1;
    desc.pad_before[rows] = padding.top;
    desc.pad_after[rows] = padding.bottom;
    desc.pad_before[columns] = padding.left;
    desc.pad_after[columns] = padding.right;
    border.op.before[rows] = border.op.after[rows] = width;
    border.op.before[columns] = border.op.after[columns] = width;
    border.op.mode = mode;
    if (mode == KILN_BORDER_CONSTANT) {
        border.op.value = draw_constant(desc.type);
    }
    border.output = (operand){.desc = desc, .data = DATA_BITS};
    check_call(&border);
}

Test(acl_shapes, fill_border_matrix)
{
    static const kiln_border_mode modes[] = {KILN_BORDER_CONSTANT, KILN_BORDER_REPLICATE,
                                             KILN_BORDER_UNDEFINED};
    static const sides paddings[] = {{0, 0, 0, 0}, {1, 0, 1, 2}, {10, 10, 10, 10}};
    for (size_t i = 0; i < COUNT(small); i++) {
        for (size_t mode = 0; mode < COUNT(modes); mode++) {
            for (int64_t width = 0; width <= 5; width++) {
                for (size_t padding = 0; padding < COUNT(paddings); padding++) {
                    check_border(&small[i], modes[mode], width, paddings[padding]);
                }
            }
        }
    }
}
