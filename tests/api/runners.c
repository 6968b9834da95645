// The pipelines are in tests/bundles/pipeline.lua.
#include "support/tensors.h"

#include <pthread.h>

DEVICE_SUITE(runners);

enum { MOST_ROWS = 40 };

static const float shift[] = {10, 20, 30};

static kiln_runner *runner_of(const char *pipeline, kiln_queue *queue, size_t max_plans)
{
    kiln_runner_options options = kiln_runner_options_make();
    options.queue = queue;
    options.max_plans = max_plans;
    kiln_runner *runner = NULL;
    OK(kiln_runner_create(fixture.context, pipeline, &options, &runner));
    return runner;
}

static kiln_runner_info info_of(const kiln_runner *runner)
{
    kiln_runner_info info;
    OK(kiln_runner_get_info(runner, &info, sizeof info));
    return info;
}

static kiln_output output_of(kiln_runner *runner, const char *name)
{
    kiln_output output;
    OK(kiln_runner_read(runner, name, &output, sizeof output));
    return output;
}

// x counts up from `start`.
static kiln_status run_rows(kiln_runner *runner, int64_t rows, float start, const kiln_attr *size,
                            const kiln_param *param)
{
    float x[3 * MOST_ROWS];
    for (int at = 0; at < 3 * MOST_ROWS; at++) {
        x[at] = start + (float)at;
    }
    const kiln_desc x_desc = DESC(KILN_F32, rows, 3);
    const kiln_desc shift_desc = DESC(KILN_F32, 3);
    const kiln_input inputs[] = {kiln_input_host("shift", &shift_desc, shift),
                                 kiln_input_host("/in/x.0", &x_desc, x)};
    return kiln_runner_run_with(runner, inputs, 2, size, size != NULL, param, param != NULL);
}

static bool holds_sums(const kiln_output *output, int64_t rows, float start, float gain)
{
    bool holds = output->type == KILN_F32 && output->rank == 2 && output->shape[0] == rows &&
                 output->count == (size_t)rows * 3;
    for (size_t at = 0; holds && at < output->count; at++) {
        holds = ((const float *)output->elements)[at] == (start + (float)at + shift[at % 3]) * gain;
    }
    return holds;
}

Test(runners, any_shape_runs_and_the_cache_stays_bounded)
{
    kiln_runner *runner = runner_of("biased", NULL, 3);
    const int64_t rows[] = {2, 2, 40, 1, 2, 7, 40, 3, 2};
    const size_t plans[] = {1, 1, 2, 3, 3, 3, 3, 3, 3};
    for (size_t at = 0; at < sizeof rows / sizeof *rows; at++) {
        OK(run_rows(runner, rows[at], (float)at, NULL, NULL));
        const kiln_output sum = output_of(runner, NULL);
        const kiln_output first = output_of(runner, "first rows");
        cr_expect(holds_sums(&sum, rows[at], (float)at, 1) && holds_sums(&first, 1, (float)at, 1));
        cr_expect_eq(info_of(runner).plan_count, plans[at]);
    }
    OK(kiln_runner_destroy(runner));
}

Test(runners, sizes_and_parameters_hold_for_one_run)
{
    kiln_runner *runner = runner_of("biased", NULL, 0);
    for (int64_t kept = 0; kept < 4; kept++) {
        const kiln_attr size = kiln_attr_int("kept", kept % 3);
        const kiln_param gain = {"gain", kiln_int(kept + 2)};
        OK(run_rows(runner, 4, 0, &size, &gain));
        const kiln_output chosen = output_of(runner, "first rows");
        cr_expect(holds_sums(&chosen, kept % 3, 0, (float)kept + 2));
        OK(run_rows(runner, 4, 0, NULL, NULL));
        const kiln_output usual = output_of(runner, "first rows");
        cr_expect(holds_sums(&usual, 1, 0, 1));
    }
    cr_expect_eq(info_of(runner).plan_count, 4);
    OK(kiln_runner_destroy(runner));
}

Test(runners, tensors_of_one_shape_may_differ_in_their_strides)
{
    kiln_runner *runner = runner_of("biased", NULL, 0);
    kiln_tensor *x = tensor_of(DESC(KILN_F32, 1, 3), VALUES(1, 2, 3));
    kiln_tensor *forward = tensor_of(DESC(KILN_F32, 3), VALUES(10, 20, 30));
    kiln_tensor *backward = tensor_slice(forward, 0, 2, 3, -1);
    kiln_input inputs[] = {kiln_input_tensor("/in/x.0", x), kiln_input_tensor("shift", forward)};
    kiln_tensor *sum = NULL;
    OK(kiln_runner_run(runner, inputs, 2));
    OK(kiln_runner_get_tensor(runner, "sum", &sum));
    EXPECT_HOLDS(sum, 11, 22, 33);
    inputs[1].tensor = backward;
    OK(kiln_runner_run(runner, inputs, 2));
    OK(kiln_runner_get_tensor(runner, "sum", &sum));
    EXPECT_HOLDS(sum, 31, 22, 13);
    inputs[0].tensor = sum;
    FAILS(kiln_runner_run(runner, inputs, 2), KILN_INVALID_ARGUMENT,
          "one of this runner's outputs");
    OK(kiln_runner_destroy(runner));
    DESTROY(x, forward, backward);
}

Test(runners, host_inputs_may_be_empty_or_have_no_axes)
{
    kiln_runner *runner = runner_of("as_it_is", NULL, 0);
    const kiln_desc empty = DESC(KILN_F32, 2, 0);
    const kiln_desc scalar = kiln_desc_make(KILN_F32, 0, NULL);
    OK(kiln_runner_run(runner, (kiln_input[]){kiln_input_host("x", &empty, NULL)}, 1));
    const kiln_output nothing = output_of(runner, NULL);
    cr_expect(nothing.count == 0 && nothing.rank == 2 && nothing.shape[0] == 2);
    OK(kiln_runner_run(runner, (kiln_input[]){kiln_input_host("x", &scalar, shift)}, 1));
    cr_expect_eq(*(const float *)output_of(runner, NULL).elements, shift[0]);
    OK(kiln_runner_destroy(runner));
}

Test(runners, it_describes_its_pipeline)
{
    kiln_runner *runner = runner_of("biased", NULL, 0);
    const kiln_runner_info info = info_of(runner);
    cr_expect(info.input_count == 2 && info.output_count == 2 && info.metadata_count == 2);
    kiln_input_info x;
    OK(kiln_runner_get_input(runner, 0, &x, sizeof x));
    cr_expect_str_eq(x.name, "/in/x.0");
    cr_expect(x.type == KILN_F32 && x.rank == 2 && x.shape[0] == -1 && x.shape[1] == 3);
    cr_expect_str_eq(x.axis_names[0], "rows");
    kiln_output_info output;
    OK(kiln_runner_get_output(runner, 1, &output, sizeof output));
    cr_expect_str_eq(output.name, "first rows");
    const char *key = NULL;
    const char *value = NULL;
    OK(kiln_runner_get_metadata(runner, 0, &key, &value));
    cr_expect_str_eq(key, "author");
    OK(kiln_runner_find_metadata(runner, "labels", &value));
    cr_expect_str_eq(value, "cat\ndog");
    OK(kiln_runner_find_metadata(runner, "absent", &value));
    cr_expect_null(value);
    FAILS(kiln_runner_get_input(runner, 2, &x, sizeof x), KILN_INVALID_ARGUMENT, "no input 2");
    OK(kiln_runner_destroy(runner));
}

Test(runners, a_mistake_is_named_and_leaves_no_outputs)
{
    kiln_runner *runner = NULL;
    FAILS(kiln_runner_create(fixture.context, NULL, NULL, &runner), KILN_INVALID_ARGUMENT,
          "several pipelines");
    FAILS(kiln_runner_create(fixture.context, "mul", NULL, &runner), KILN_MISSING_KERNEL,
          "no pipeline \"mul\"");
    runner = runner_of("biased", NULL, 0);
    const kiln_desc row = DESC(KILN_F32, 3);
    const kiln_desc table = DESC(KILN_F32, 1, 3);
    kiln_desc padded = table;
    padded.pad_after[1] = 1;
    const kiln_input good = kiln_input_host("shift", &row, shift);
    const struct {
        kiln_input first;
        const char *cause;
    } mistakes[] = {
        {kiln_input_host("x", &table, shift), "no input \"x\"; it has /in/x.0, shift"},
        {good, "\"shift\" is given twice"},
        {kiln_input_host("/in/x.0", &row, shift), "should be f32 x[rows, 3]"},
        {kiln_input_host("/in/x.0", &padded, shift), "must be dense"},
        {kiln_input_host("/in/x.0", &table, NULL), "input \"/in/x.0\": the array is null"},
        {kiln_input_tensor("/in/x.0", NULL), "the tensor is null"},
    };
    kiln_output output;
    for (size_t at = 0; at < sizeof mistakes / sizeof *mistakes; at++) {
        OK(run_rows(runner, 1, 0, NULL, NULL));
        FAILS(kiln_runner_run(runner, (kiln_input[]){mistakes[at].first, good}, 2),
              KILN_INVALID_ARGUMENT, mistakes[at].cause);
        FAILS(kiln_runner_read(runner, NULL, &output, sizeof output), KILN_INVALID_STATE,
              "its last run failed");
    }
    FAILS(kiln_runner_run(runner, &good, 1), KILN_INVALID_ARGUMENT, "\"/in/x.0\" is missing");
    OK(kiln_runner_destroy(runner));
}

Test(runners, bad_data_fails_only_its_own_read)
{
    kiln_runner *runner = runner_of("checked_pick", NULL, 0);
    const kiln_desc three = DESC(KILN_I32, 3);
    const kiln_desc one = DESC(KILN_I32, 1);
    int32_t index = 3;
    const kiln_input inputs[] = {kiln_input_host("table", &three, (int32_t[]){10, 20, 30}),
                                 kiln_input_host("indices", &one, &index)};
    kiln_output output;
    OK(kiln_runner_run(runner, inputs, 2));
    FAILS(kiln_runner_read(runner, NULL, &output, sizeof output), KILN_BAD_DATA, "node \"pick\"");
    index = 2;
    OK(kiln_runner_run(runner, inputs, 2));
    cr_expect_eq(*(const int32_t *)output_of(runner, NULL).elements, 30);
    OK(kiln_runner_destroy(runner));
}

static void *run_many(void *runner)
{
    bool is_right = true;
    for (int64_t at = 0; is_right && at < 60; at++) {
        kiln_output output;
        const int64_t rows = 1 + at * 7 % MOST_ROWS;
        is_right = run_rows(runner, rows, (float)at, NULL, NULL) == KILN_OK &&
                   kiln_runner_read(runner, NULL, &output, sizeof output) == KILN_OK &&
                   holds_sums(&output, rows, (float)at, 1);
    }
    return is_right ? runner : NULL;
}

Test(runners, threads_have_one_each_with_or_without_a_queue)
{
    kiln_queue *own = NULL;
    OK(kiln_queue_create(fixture.context, &own));
    kiln_runner *runners[] = {runner_of("biased", NULL, 4), runner_of("biased", NULL, 0),
                              runner_of("biased", own, 0)};
    pthread_t threads[3];
    for (size_t at = 0; at < 3; at++) {
        cr_assert_eq(pthread_create(&threads[at], NULL, run_many, runners[at]), 0);
    }
    for (size_t at = 0; at < 3; at++) {
        void *result = NULL;
        pthread_join(threads[at], &result);
        cr_expect_eq(result, runners[at]);
        OK(kiln_runner_destroy(runners[at]));
    }
    OK(kiln_queue_destroy(own));
}

Test(runners, host_memory_is_aligned_and_serves_copies)
{
    void *memory = NULL;
    OK(kiln_host_allocate(fixture.context, sizeof shift, &memory));
    cr_expect_eq((uintptr_t)memory % 128, 0);
    kiln_tensor *tensor = tensor_of(DESC(KILN_F32, 3), VALUES(10, 20, 30));
    OK(kiln_tensor_read(tensor, fixture.queue, memory, sizeof shift));
    cr_expect_arr_eq(memory, shift, sizeof shift);
    OK(kiln_host_free(memory));
    FAILS(kiln_host_allocate(fixture.context, SIZE_MAX, &memory), KILN_OUT_OF_MEMORY, "memory");
    DESTROY(tensor);
}

static kiln_status run_doubled_prefix(kiln_runner *runner, int32_t half_width, int32_t trips)
{
    const int32_t x[] = {1, 2, 3, 4, 5, 6};
    const int32_t counts[] = {half_width, trips};
    const kiln_desc descs[] = {DESC(KILN_I32, 6), DESC(KILN_I32, 2)};
    const kiln_input inputs[] = {kiln_input_host("x", &descs[0], x),
                                 kiln_input_host("counts", &descs[1], counts)};
    return kiln_runner_run(runner, inputs, 2);
}

Test(runners, sizes_come_from_the_device_and_loops_have_a_limit)
{
    kiln_runner_options options = kiln_runner_options_make();
    options.max_trips = 20;
    options.max_plans = 1;
    kiln_runner *runner = NULL;
    OK(kiln_runner_create(fixture.context, "doubled_prefix", &options, &runner));
    const int32_t cases[][2] = {{1, 3}, {3, 20}, {0, 2}, {2, 0}};
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        const int32_t width = 2 * cases[at][0];
        const int32_t trips = cases[at][1];
        cr_expect_eq(run_doubled_prefix(runner, 4, 1), KILN_INVALID_ARGUMENT);
        cr_expect_eq(run_doubled_prefix(runner, 1, 21), KILN_INVALID_ARGUMENT);
        OK(run_doubled_prefix(runner, width / 2, trips));
        kiln_trace *trace = NULL;
        OK(kiln_runner_trace(runner, &trace));
        OK(kiln_trace_destroy(trace));
        const kiln_output all = output_of(runner, "all");
        cr_assert(all.rank == 2 && all.shape[0] == trips && all.shape[1] == width);
        for (int32_t k = 0; k < trips * width; k++) {
            cr_expect_eq(((const int32_t *)all.elements)[k], (k % width + 1) << k / width);
        }
    }
    OK(kiln_runner_destroy(runner));
}
