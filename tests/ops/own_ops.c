// The rules of docs/own-ops.md, on the ops of tests/bundles/own.lua.
#include "support/check.h"
#include "support/tensors.h"

#include <math.h>

DEVICE_SUITE(own_ops);

// Long enough for whole vectors and a tail.
enum { LENGTH = 67 };

Test(own_ops, expressions_have_their_c_meaning)
{
    const number near_one = 1 + 0x1p-12L;
    const struct {
        const char *op;
        kiln_type inputs[3];
        kiln_type output;
        number values[3];
        number expected;
    } examples[] = {
        {"normalize", {KILN_U8, KILN_F32, KILN_F32}, KILN_F16, {3, 7, 0.5}, -2},
        {"threshold", {KILN_F32}, KILN_U8, {0.6}, 255},
        {"threshold", {KILN_F32}, KILN_U8, {NAN}, 0},
        {"threshold", {KILN_U8}, KILN_U8, {1}, 255},
        {"truth", {KILN_I16, KILN_F32}, KILN_I32, {5, 0}, 3},
        {"truth", {KILN_I16, KILN_F32}, KILN_I32, {0, -1}, -3},
        {"midpoint", {KILN_U8, KILN_U8}, KILN_U8, {200, 250}, 225},
        {"saturating_add", {KILN_U8, KILN_U8}, KILN_U8, {200, 100}, 255},
        {"plus", {KILN_U8, KILN_U8}, KILN_U8, {200, 100}, 44},
        {"plus", {KILN_BOOL, KILN_BOOL}, KILN_U8, {200, 7}, 2},
        {"plus", {KILN_F32, KILN_F32}, KILN_I8, {200, 100}, 127},
        {"plus", {KILN_F32, KILN_F32}, KILN_I8, {-1, -0.9}, -1},
        {"unfused", {KILN_F32, KILN_F32, KILN_F32}, KILN_F32, {near_one, near_one, -1}, 0x1p-11},
        {"fused",
         {KILN_F32, KILN_F32, KILN_F32},
         KILN_F32,
         {near_one, near_one, -1},
         0x1p-11 + 0x1p-24},
        {"tenth", {KILN_F32}, KILN_F32, {9}, 9 * 0.1F},
        {"tenth", {KILN_F32}, KILN_F64, {9}, 9 * 0.1},
        {"power", {KILN_C64}, KILN_F32, {3}, 18},
    };
    for (size_t i = 0; i < COUNT(examples); i++) {
        call op = call_make(examples[i].op);
        for (size_t k = 0; k < COUNT(examples[i].inputs) && examples[i].inputs[k]; k++) {
            call_values(&op, DESC(examples[i].inputs[k], LENGTH),
                        (value_list){&examples[i].values[k], 1});
        }
        check_gives(&op, examples[i].output, VALUES(examples[i].expected));
    }

    call distance = call_make("squared_distance");
    call_values(&distance, DESC(KILN_F32, 2, 2), VALUES(1, 2, 4, 6));
    call_vector(&distance, KILN_F32, VALUES(1, 2));
    call_axis(&distance, 1);
    check_gives(&distance, KILN_F32, VALUES(0, 25));

    call checksum = call_make("checksum");
    call_vector(&checksum, KILN_U32, VALUES(0x80000001, 3, 4));
    call_axis(&checksum, 0);
    check_gives(&checksum, KILN_U32, VALUES(0x80000006));
}

static kiln_plan *plan_for(const char *name, kiln_desc input, kiln_desc output)
{
    const kiln_op op = kiln_op_make(name);
    const kiln_desc *inputs = &input;
    kiln_plan *plan = NULL;
    OK(kiln_plan_create(fixture.context, &op, &inputs, 1, &output, &plan));
    return plan;
}

Test(own_ops, parameters_change_between_runs)
{
    const kiln_desc reals = DESC(KILN_F32, 300000);
    const kiln_desc mask = DESC(KILN_U8, 300000);
    kiln_tensor *input = tensor_of(reals, VALUES(0.25, 0.6, 0.9));
    kiln_tensor *first = tensor_new(mask);
    kiln_tensor *second = tensor_new(mask);
    kiln_plan *plan = plan_for("threshold", reals, mask);
    OK(kiln_plan_run(plan, fixture.queue, &input, 1, first));
    OK(kiln_plan_set_param(plan, "level", kiln_real(0.8)));
    OK(kiln_plan_run(plan, fixture.queue, &input, 1, second));
    OK(kiln_plan_set_param(plan, "level", kiln_int(0)));
    FAILS(kiln_plan_set_param(plan, "height", kiln_int(0)), KILN_INVALID_ARGUMENT, "height");
    INVALID(kiln_plan_set_param(plan, NULL, kiln_int(0)));
    OK(kiln_plan_destroy(plan));
    EXPECT_HOLDS(first, 0, 255, 255);
    EXPECT_HOLDS(second, 0, 0, 255);

    kiln_tensor *whole = tensor_of(DESC(KILN_I32, 1), VALUES(-1000000));
    kiln_tensor *result = tensor_new(DESC(KILN_F32, 1));
    plan = plan_for("eight_params", DESC(KILN_I32, 1), DESC(KILN_F32, 1));
    cr_expect(kiln_plan_run(plan, fixture.queue, &whole, 1, result) != KILN_OK &&
                  strstr(kiln_last_error(), "gain"),
              "a parameter with no default must be set before a run");
    INVALID(kiln_plan_set_param(plan, "gain", kiln_int(32768)));
    INVALID(kiln_plan_set_param(plan, "gain", kiln_real(0.5)));
    INVALID(kiln_plan_set_param(plan, "count", kiln_int(-1)));
    OK(kiln_plan_set_param(plan, "gain", kiln_real(5000)));
    OK(kiln_plan_run(plan, fixture.queue, &whole, 1, result));
    EXPECT_HOLDS(result, (3 - 4) * 0.25 - 1.5 + 7);
    OK(kiln_plan_destroy(plan));
    DESTROY(input, first, second, whole, result);
}
