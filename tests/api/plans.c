#include "support/check.h"
#include "support/tensors.h"

#include <stdlib.h>

DEVICE_SUITE(plans);

Test(plans, run_on_any_tensors_of_their_descriptors)
{
    const kiln_desc desc = DESC(KILN_F32, 2, 300);
    kiln_plan *plan = NULL;
    {
        char name[] = "reverse";
        call reverse = call_make(name);
        call_input(&reverse, desc);
        call_axis(&reverse, 1);
        call_output(&reverse, KILN_F32);
        plan = plan_call(&reverse);
        for (int64_t offset = 0; offset < 5; offset++) {
            reverse.inputs[0].misalignment = offset;
            reverse.output.misalignment = offset / 2;
            check_plan(&reverse, plan);
        }
        memset(name, 0, sizeof name);
        memset(&reverse, 0, sizeof reverse);
    }
    const kiln_plan_info info = info_of(plan);
    cr_expect(*info.kernel && *info.strategy && !*info.finish_kernel && info.launches == 1);

    kiln_desc padded = desc;
    padded.pad_after[1] = 1;
    kiln_tensor *input = tensor_of(desc, VALUES(1, 2, 3));
    kiln_tensor *output = tensor_new(desc);
    const kiln_desc others[] = {DESC(KILN_I32, 2, 300), DESC(KILN_F32, 300, 2), DESC(KILN_F32, 600),
                                padded};
    for (size_t i = 0; i < COUNT(others); i++) {
        kiln_tensor *other = tensor_new(others[i]);
        INVALID(kiln_plan_run(plan, fixture.queue, &other, 1, output));
        INVALID(kiln_plan_run(plan, fixture.queue, &input, 1, other));
        DESTROY(other);
    }
    INVALID(kiln_plan_run(plan, fixture.queue, &input, 0, output));
    OK(kiln_plan_run(plan, fixture.queue, &input, 1, output));
    EXPECT_HOLDS(output, 3, 2, 1);
    OK(kiln_plan_destroy(plan));

    call decode = call_make("dequantize");
    call_input(&decode, quantised(DESC(KILN_QU8, 2, 300), 0.5F, 0));
    call_output(&decode, KILN_F32);
    plan = plan_call(&decode);
    kiln_tensor *codes = tensor_new(quantised(DESC(KILN_QU8, 2, 300), 0.25F, 0));
    INVALID(kiln_plan_run(plan, fixture.queue, &codes, 1, output));
    OK(kiln_plan_destroy(plan));
    DESTROY(input, output, codes);
}

static char *recorded_manifest(void)
{
    size_t length = 0;
    OK(kiln_context_get_manifest(fixture.context, NULL, 0, &length));
    char *text = allocate(length + 1);
    OK(kiln_context_get_manifest(fixture.context, text, length + 1, &length));
    cr_expect(strlen(text) == length);
    return text;
}

Test(plans, are_recorded_as_a_manifest)
{
    call empty = call_make("neg");
    call_input(&empty, DESC(KILN_F32, 3, 0));
    call_output(&empty, KILN_F32);
    kiln_plan *plan = plan_call(&empty);
    cr_expect(*info_of(plan).kernel == '\0' && info_of(plan).launches == 0);
    OK(kiln_plan_destroy(plan));

    call sum = call_make("l2");
    call_input(&sum, DESC(KILN_F16, 100));
    call_axis(&sum, 0);
    call_output(&sum, KILN_F16);
    check_call(&sum);
    char *text = recorded_manifest();
    cr_expect(strstr(text, "l2") && strstr(text, "f16") && !strstr(text, "mul"), "%s", text);

    char start[] = "########";
    size_t length = 0;
    OK(kiln_context_get_manifest(fixture.context, start, 5, &length));
    cr_expect(length == strlen(text) && memcmp(start, text, 4) == 0);
    cr_expect(start[4] == '\0' && start[5] == '#');
    free(text);
}

Test(plans, of_a_reduction_with_no_axes_name_the_flag)
{
    kiln_tensor *input = tensor_new(DESC(KILN_F32, 4));
    kiln_tensor *total = tensor_new(SCALAR_DESC(KILN_F32));
    FAILS(kiln_reduce(fixture.queue, "sum", input, NULL, 0, 0, total), KILN_INVALID_ARGUMENT,
          "KILN_ALL_AXES");
    DESTROY(input, total);
}
