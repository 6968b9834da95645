// Pipelines, traces and descriptions from C. The pipeline is in tests/bundles/pipeline.lua.
#include "support/tensors.h"

#include <kiln/opencl.h>

DEVICE_SUITE(pipelines);

static kiln_plan *plan_extremes(const kiln_desc *input, kiln_desc *outputs)
{
    const kiln_op op = kiln_op_make("extremes");
    kiln_plan *plan = NULL;
    OK(kiln_context_infer_multi(fixture.context, &op, &input, 1, outputs, 2, sizeof *outputs));
    OK(kiln_plan_create_multi(fixture.context, &op, &input, 1,
                              (const kiln_desc *[]){&outputs[0], &outputs[1]}, 2, &plan));
    return plan;
}

Test(pipelines, have_several_outputs_and_keep_their_parameters)
{
    const kiln_desc desc = DESC(KILN_F32, 2, 3);
    kiln_desc descs[2];
    kiln_plan *plan = plan_extremes(&desc, descs);
    kiln_tensor *input = tensor_of(desc, VALUES(1, 9, 2, 8, 3, 4));
    kiln_tensor *outputs[] = {tensor_new(descs[0]), tensor_new(descs[1])};
    OK(kiln_plan_run_multi(plan, fixture.queue, &input, 1, outputs, 2));
    EXPECT_HOLDS(outputs[0], 32, 34);
    EXPECT_HOLDS(outputs[1], 0, 0);

    OK(kiln_plan_set_param(plan, "gain", kiln_real(-1)));
    OK(kiln_plan_run_multi(plan, fixture.queue, &input, 1, outputs, 2));
    EXPECT_HOLDS(outputs[0], -11, -18);
    FAILS(kiln_plan_set_param(plan, "p1", kiln_real(1)), KILN_INVALID_ARGUMENT, "the op has gain");
    FAILS(kiln_plan_run(plan, fixture.queue, &input, 1, outputs[0]), KILN_INVALID_ARGUMENT,
          "1 outputs were given, but the plan has 2");
    INVALID(kiln_plan_run_multi(plan, fixture.queue, &input, 1, NULL, 2));
    OK(kiln_plan_destroy(plan));
    DESTROY(input, outputs[0], outputs[1]);
}

Test(pipelines, are_checked_with_no_device)
{
    const kiln_desc *input = (kiln_desc[]){DESC(KILN_F32, 7, 3)};
    const kiln_op op = kiln_op_make("Extremes");
    const kiln_op plain = kiln_op_make("neg");
    kiln_desc outputs[2];
    OK(kiln_op_infer_multi(fixture.bundles[0], &op, &input, 1, outputs, 2, sizeof *outputs));
    cr_expect(outputs[1].type == KILN_I64 && outputs[1].rank == 1 && outputs[1].shape[0] == 7);
    FAILS(kiln_op_validate(fixture.bundles[0], &op, &input, 1, outputs), KILN_INVALID_ARGUMENT,
          "2 outputs, not 1: largest, least_at");
    FAILS(kiln_context_infer_multi(fixture.context, &plain, &input, 1, outputs, 2, sizeof *outputs),
          KILN_INVALID_ARGUMENT, "neg has 1 output, not 2");
    INVALID(kiln_op_infer_multi(fixture.bundles[0], &op, NULL, 1, outputs, 2, sizeof *outputs));
    INVALID(kiln_op_infer_multi(fixture.bundles[0], &op, &input, 1, NULL, 2, sizeof *outputs));
}

// The queue is held up until the call has returned.
Test(pipelines, never_wait_for_the_host)
{
    const kiln_desc desc = DESC(KILN_F32, 1, 3);
    kiln_desc descs[2];
    cl_context handle = NULL;
    cl_device_id device = NULL;
    kiln_event *event = NULL;
    kiln_tensor *input = tensor_of(desc, VALUES(30, 0, 0));
    OK(kiln_context_get_cl(fixture.context, &handle, &device));
    cl_event gate = clCreateUserEvent(handle, NULL);
    OK(kiln_event_from_cl(fixture.context, gate, &event));
    OK(kiln_queue_wait(fixture.queue, event));

    kiln_plan *plan = plan_extremes(&desc, descs);
    kiln_tensor *outputs[] = {tensor_new(descs[0]), tensor_new(descs[1])};
    OK(kiln_plan_run_multi(plan, fixture.queue, &input, 1, outputs, 2));
    OK(kiln_plan_destroy(plan));
    clSetUserEventStatus(gate, CL_COMPLETE);
    EXPECT_HOLDS(outputs[0], 40);
    OK(kiln_event_destroy(event));
    clReleaseEvent(gate);
    DESTROY(input, outputs[0], outputs[1]);
}

Test(pipelines, a_trace_outlives_its_plan)
{
    const kiln_desc desc = DESC(KILN_F32, 2, 3);
    kiln_desc descs[2];
    kiln_plan *plan = plan_extremes(&desc, descs);
    kiln_tensor *input = tensor_of(desc, VALUES(1, 9, 2));
    kiln_tensor *outputs[] = {tensor_new(descs[0]), tensor_new(descs[1])};
    kiln_trace *trace = NULL;
    OK(kiln_plan_trace(plan, fixture.queue, &input, 1, outputs, 2, &trace));
    OK(kiln_plan_destroy(plan));
    EXPECT_HOLDS(outputs[0], 32);

    kiln_launch_info launch;
    size_t count = 0;
    char start[8];
    OK(kiln_trace_get_count(trace, &count));
    OK(kiln_trace_get_launch(trace, count - 1, &launch, sizeof launch));
    cr_expect(count == 3 && launch.bytes == 2 * 3 * 4 + 2 * 8 && launch.start > 0);
    cr_expect_str_eq(launch.node, "argmin");
    INVALID(kiln_trace_get_launch(trace, count, &launch, sizeof launch));
    OK(kiln_trace_get_text(trace, KILN_TRACE_CHROME, start, sizeof start, &count));
    cr_expect(strcmp(start, "{\"trace") == 0 && count > 100);
    INVALID(kiln_trace_get_text(trace, (kiln_trace_format)7, NULL, 0, &count));
    OK(kiln_trace_destroy(trace));
    DESTROY(input, outputs[0], outputs[1]);
}

Test(pipelines, come_last_in_a_bundles_description)
{
    size_t count = 0;
    kiln_op_info info;
    kiln_op_part part;
    OK(kiln_bundle_get_op_count(fixture.bundles[0], &count));
    OK(kiln_bundle_get_op(fixture.bundles[0], count - 1, &info, sizeof info));
    cr_expect(info.is_pipeline && strcmp(info.name, "extremes") == 0 && info.part_count == 4);
    OK(kiln_bundle_get_op_part(fixture.bundles[0], count - 1, 2, &part, sizeof part));
    cr_expect(part.kind == KILN_OP_OUTPUT && strcmp(part.values, "i64 least_at[n]") == 0);
    INVALID(kiln_bundle_get_op_part(fixture.bundles[0], count - 1, 4, &part, sizeof part));
    INVALID(kiln_bundle_get_op(fixture.bundles[0], count, &info, sizeof info));
}

Test(pipelines, arrive_with_a_bundle_that_is_added_later)
{
    kiln_context_options options = fixture_options();
    options.bundle_count = 0;
    use_context(&options);
    const kiln_op op = kiln_op_make("extremes");
    kiln_tensor *input = tensor_of(DESC(KILN_F32, 1, 3), VALUES(50, 0, 0));
    kiln_tensor *outputs[] = {tensor_new(DESC(KILN_F32, 1)), tensor_new(DESC(KILN_I64, 1))};
    FAILS(kiln_run(fixture.queue, &op, &input, 1, outputs[0]), KILN_MISSING_KERNEL, "no bundle");
    OK(kiln_context_add_bundle(fixture.context, fixture.bundles[0]));
    OK(kiln_run_multi(fixture.queue, &op, &input, 1, outputs, 2));
    EXPECT_HOLDS(outputs[1], 1);
    DESTROY(input, outputs[0], outputs[1]);
}
