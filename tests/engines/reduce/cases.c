#include "support/check.h"
#include "support/tensors.h"

#include <math.h>

DEVICE_SUITE(reduce);

static call reduction_of_all(const char *name, kiln_desc desc, value_list values)
{
    call reduction = call_make(name);
    reduction.op.flags = KILN_ALL_AXES;
    call_values(&reduction, desc, values);
    return reduction;
}

static call reduction_along(const char *name, kiln_desc desc, int32_t axis)
{
    call reduction = call_make(name);
    call_axis(&reduction, axis);
    call_input(&reduction, desc);
    return reduction;
}

Test(reduce, examples)
{
    const value_list spoiled = VALUES(1, NAN, 5, 0.1, NAN);
    const struct {
        const char *op;
        kiln_type input;
        kiln_type output;
        value_list values;
        number expected;
    } examples[] = {
        {"sum", KILN_F16, KILN_F16,
         VALUES(32000, 32000, 32000, 32000, -32000, -32000, -32000, -32000), 0},
        {"sum", KILN_F16, KILN_F32, VALUES(65504, 65504), 131008},
        {"mean", KILN_F16, KILN_F16, VALUES(65504, 65504), 65504},
        {"sum", KILN_BF16, KILN_BF16, VALUES(256, 1, 1, 1, 1), 260},
        {"sum", KILN_U8, KILN_U64, VALUES(200, 100), 300},
        {"sum", KILN_U8, KILN_U8, VALUES(200, 100), 44},
        {"sum", KILN_I64, KILN_I64, VALUES(INT64_MAX, 1), INT64_MIN},
        {"sum_square", KILN_I32, KILN_I64, VALUES(INT32_MIN, -3), 0x1p62L + 9},
        {"prod", KILN_I16, KILN_I64, VALUES(-300, 300, 300), -27000000},
        {"mean", KILN_I16, KILN_F32, VALUES(-3, -4), -3.5},
        {"mean", KILN_I16, KILN_I16, VALUES(-3, -4), -3},
        {"mean", KILN_U8, KILN_U8, VALUES(255, 255, 254), 254},
        {"sum", KILN_BOOL, KILN_I64, VALUES(1, 0, 2, 128), 3},
        {"mean", KILN_BOOL, KILN_F32, VALUES(1, 0, 0, 0), 0.25},
        {"max", KILN_BOOL, KILN_BOOL, VALUES(0, 128), 1},
        {"l1", KILN_I8, KILN_I64, VALUES(-128, 3), 131},
        {"l2", KILN_F16, KILN_F16, VALUES(3000, -4000), 5000},
        {"sum", KILN_QI8, KILN_QI8, VALUES(100, 100), 127},
        {"min", KILN_F32, KILN_F32, spoiled, NAN},
        {"max", KILN_F32, KILN_F32, spoiled, NAN},
        {"argmin", KILN_F32, KILN_I64, spoiled, 1},
        {"argmax", KILN_F32, KILN_I32, spoiled, 1},
        {"max", KILN_F32, KILN_F32, VALUES(-INFINITY, -INFINITY), -INFINITY},
        {"argmax", KILN_F32, KILN_I64, VALUES(-INFINITY, -INFINITY), 0},
        {"argmax", KILN_F32, KILN_I64, VALUES(-1, -0.0, 0.0), 1},
        {"argmin", KILN_U8, KILN_U32, VALUES(255, 255, 255), 0},
        {"argmax", KILN_U64, KILN_I64, VALUES(UINT64_MAX - 1, UINT64_MAX, 0), 1},
        {"any", KILN_F32, KILN_BOOL, VALUES(0, NAN), 1},
        {"any", KILN_F32, KILN_BOOL, VALUES(0, -0.0), 0},
        {"all", KILN_BOOL, KILN_BOOL, VALUES(1, 2, 128), 1},
    };
    for (size_t i = 0; i < COUNT(examples); i++) {
        call reduction = call_make(examples[i].op);
        reduction.op.flags = KILN_ALL_AXES;
        call_vector(&reduction, examples[i].input, examples[i].values);
        check_gives(&reduction, examples[i].output, VALUES(examples[i].expected));
    }

    const value_list ties = VALUES(2, 3, 0, 3, 3, 1, 3, 1, 3, 1);
    call rows = reduction_along("argmax", DESC(KILN_I32, 2, 5), 1);
    rows.inputs[0].values = ties;
    check_gives(&rows, KILN_I64, VALUES(1, 1));

    call flat = reduction_of_all("argmin", DESC(KILN_I32, 5, 2), ties);
    flat.inputs[0].desc.strided = 1;
    memcpy(flat.inputs[0].desc.strides, LIST(int64_t, -1, 5), 2 * sizeof(int64_t));
    check_gives(&flat, KILN_I64, VALUES(2));

    call no_axes = call_make("sum_square");
    call_vector(&no_axes, KILN_F32, VALUES(2, -3));
    check_gives(&no_axes, KILN_F32, VALUES(4, 9));

    kiln_tensor *whole = tensor_of(DESC(KILN_F32, 4), VALUES(-1));
    kiln_tensor *one = tensor_slice(whole, 0, 1, 1, 1);
    kiln_tensor *sum = tensor_new(SCALAR_DESC(KILN_F32));
    OK(kiln_reduce(fixture.queue, "sum", one, NULL, 0, KILN_ALL_AXES, sum));
    EXPECT_HOLDS(sum, -1);
    DESTROY(whole, one, sum);
}

Test(reduce, empty_reductions_give_the_identity)
{
    const kiln_desc floats = DESC(KILN_F32, 3, 0);
    const kiln_desc codes = quantised(DESC(KILN_QU8, 3, 0), 0.25F, 10);
    const struct {
        const char *op;
        kiln_desc input;
        kiln_type output;
        number expected;
    } examples[] = {
        {"sum", floats, KILN_F32, 0},
        {"sum_square", floats, KILN_F32, 0},
        {"prod", floats, KILN_F32, 1},
        {"mean", floats, KILN_F32, NAN},
        {"l1", floats, KILN_F32, 0},
        {"l2", floats, KILN_F32, 0},
        {"any", floats, KILN_BOOL, 0},
        {"all", floats, KILN_BOOL, 1},
        {"sum", codes, KILN_QU8, 10},
        {"prod", codes, KILN_QU8, 14},
        {"mean", codes, KILN_QU8, 10},
        {"mean", DESC(KILN_U8, 3, 0), KILN_F32, NAN},
        {"mean", DESC(KILN_U8, 3, 0), KILN_U8, 0},
        {"prod", DESC(KILN_U8, 3, 0), KILN_U64, 1},
    };
    for (size_t i = 0; i < COUNT(examples); i++) {
        call reduction = reduction_along(examples[i].op, examples[i].input, 1);
        check_gives(&reduction, examples[i].output, VALUES(examples[i].expected));
    }
}

// Equal terms round the same way each time, which is the worst case for a serial chain.
static void check_long_sums(kiln_type type, number term)
{
    const struct {
        kiln_desc desc;
        int32_t axis;
    } shapes[] = {
        {DESC(type, 3000000), 0},   {DESC(type, 700, 3000), 1}, {DESC(type, 3000, 700), 0},
        {DESC(type, 600000, 3), 0}, {DESC(type, 30000, 64), 0}, {DESC(type, 4000, 500), 1},
    };
    for (size_t i = 0; i < COUNT(shapes); i++) {
        call sum = reduction_along("sum", shapes[i].desc, shapes[i].axis);
        sum.inputs[0].values = VALUES(term);
        call_output(&sum, KILN_F32);
        check_call(&sum);
    }
}

Test(reduce, long_float_sums_keep_their_bound)
{
    check_long_sums(KILN_F32, 0.1L);
    check_long_sums(KILN_BF16, 0.7L);

    call gaps = reduction_of_all("sum", DESC(KILN_F32, 1000, 1000), VALUES(0.1));
    gaps.inputs[0].desc.strided = 1;
    memcpy(gaps.inputs[0].desc.strides, LIST(int64_t, 3001, -3), 2 * sizeof(int64_t));
    call_output(&gaps, KILN_F32);
    check_call(&gaps);

    kiln_tensor *ones = tensor_new(DESC(KILN_F32, 100000000));
    kiln_tensor *sum = tensor_new(SCALAR_DESC(KILN_F32));
    kiln_op fill = kiln_op_make("fill");
    fill.value = kiln_int(1);
    OK(kiln_run(fixture.queue, &fill, NULL, 0, ones));
    OK(kiln_reduce(fixture.queue, "sum", ones, NULL, 0, KILN_ALL_AXES, sum));
    EXPECT_HOLDS(sum, 1e8);
    DESTROY(ones, sum);
}

// A kernel may keep narrow partial sums or indices, if it widens them in time.
Test(reduce, long_integer_reductions_do_not_overflow)
{
    const kiln_desc shapes[] = {DESC(KILN_U8, 1200000), DESC(KILN_U8, 400000, 3),
                                DESC(KILN_U8, 70000, 16)};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const number length = (number)shapes[i].shape[0];
        call reduction = reduction_along("sum", shapes[i], 0);
        reduction.inputs[0].values = VALUES(255);
        check_gives(&reduction, KILN_U64, VALUES(255 * length));
        reduction.op.name = "sum_square";
        check_gives(&reduction, KILN_U64, VALUES(255 * 255 * length));
        reduction.inputs[0].desc.type = KILN_I16;
        reduction.inputs[0].values = VALUES(-32768);
        check_gives(&reduction, KILN_I64, VALUES(0x1p30 * length));
        reduction.op.name = "sum";
        check_gives(&reduction, KILN_I64, VALUES(-32768 * length));
        reduction.op.name = "argmax";
        check_gives(&reduction, KILN_I64, VALUES(0));
    }

    // An index that f32 cannot hold.
    const int64_t last = (1 << 24) + 1;
    kiln_tensor *values = tensor_new(DESC(KILN_U8, last + 1));
    kiln_tensor *index = tensor_new(SCALAR_DESC(KILN_I32));
    uint8_t *bytes = memset(tensor_mapped(values, KILN_WRITE), 254, (size_t)last);
    bytes[last] = 255;
    OK(kiln_tensor_unmap(values, fixture.queue));
    OK(kiln_reduce(fixture.queue, "argmax", values, LIST(int32_t, -1), 1, 0, index));
    EXPECT_HOLDS(index, last);
    DESTROY(values, index);
}

// The output's strides decide which kept axes merge, and the partial results have other ones.
Test(reduce, two_passes_serve_a_padded_output)
{
    const int64_t shapes[][3] = {{1000, 8, 256}, {9000, 32, 32}, {256, 4, 512}};
    for (size_t at = 0; at < sizeof shapes / sizeof *shapes; at++) {
        call reduction = reduction_along("sum", kiln_desc_make(KILN_F32, 3, shapes[at]), 0);
        reduction.inputs[0].data = DATA_POSITIVE;
        call_output(&reduction, KILN_F32)->desc.pad_after[1] = 1;
        check_call(&reduction);
    }
}

// Partial values may be narrower than their indices, so a later launch finds each at its own
// offset.
Test(reduce, a_second_pass_in_several_launches_finds_its_indices)
{
    kiln_context_options options = fixture_options();
    options.max_launch_elements = 256;
    use_context(&options);
    static const kiln_type types[] = {KILN_F32, KILN_U8};
    for (size_t at = 0; at < COUNT(types); at++) {
        call reduction = reduction_along("argmax", DESC(types[at], 600, 700), 0);
        call_output(&reduction, KILN_I64);
        check_call(&reduction);
    }
}
