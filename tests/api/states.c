// The pipeline is in tests/bundles/pipeline.lua. tests/pipelines/test_state.py has the rest.
#include "support/tensors.h"

DEVICE_SUITE(states);

static kiln_runner *runner_of(const char *pipeline)
{
    kiln_runner_options options = kiln_runner_options_make();
    options.capacity = 6;
    kiln_runner *runner = NULL;
    OK(kiln_runner_create(fixture.context, pipeline, &options, &runner));
    const kiln_desc three = DESC(KILN_I32, 3);
    const kiln_input table = kiln_input_host("table", &three, (int32_t[]){10, 20, 30});
    OK(kiln_runner_write_state(runner, &table, 1));
    return runner;
}

static kiln_status pick(kiln_runner *runner, int32_t index)
{
    const kiln_desc one = DESC(KILN_I32, 1);
    return kiln_runner_run(runner, (kiln_input[]){kiln_input_host("index", &one, &index)}, 1);
}

static kiln_tensor *state_of(kiln_runner *runner, const char *name)
{
    kiln_tensor *tensor = NULL;
    OK(kiln_runner_get_state(runner, name, &tensor));
    return tensor;
}

static int64_t length_of(kiln_runner *runner)
{
    int64_t length = -1;
    OK(kiln_runner_get_length(runner, &length));
    return length;
}

Test(states, bad_data_undoes_every_run_since_the_last_wait)
{
    kiln_runner *runner = runner_of("delayed_picks");
    EXPECT_HOLDS(state_of(runner, "last"), 0);
    OK(pick(runner, 2));
    OK(pick(runner, 0));
    OK(kiln_queue_finish(fixture.queue));
    const int32_t indices[] = {1, 3, 2, 1};
    for (size_t at = 0; at < 4; at++) {
        OK(pick(runner, indices[at]));
    }
    cr_expect_eq(length_of(runner), 6);
    FAILS(kiln_queue_finish(fixture.queue), KILN_BAD_DATA, "index 3");
    cr_expect_eq(length_of(runner), 2);
    OK(pick(runner, 1));
    EXPECT_HOLDS(state_of(runner, "past"), 0, 30, 10);
    EXPECT_HOLDS(state_of(runner, "last"), 20);
    OK(kiln_runner_destroy(runner));
}

Test(states, no_run_builds_on_bad_data_that_an_event_has_closed)
{
    kiln_runner *runner = runner_of("cached_picks");
    kiln_event *event = NULL;
    OK(pick(runner, 0));
    OK(kiln_queue_finish(fixture.queue));
    OK(pick(runner, 3));
    OK(kiln_queue_record(fixture.queue, &event));
    FAILS(pick(runner, 2), KILN_BAD_DATA, "index 3");
    OK(pick(runner, 1));
    EXPECT_HOLDS(state_of(runner, "past"), 10, 20);
    OK(kiln_event_destroy(event));
    OK(kiln_runner_destroy(runner));
}

Test(states, a_cache_is_rewound_and_written_from_any_tensor)
{
    kiln_runner *runner = runner_of("cached_picks");
    kiln_tensor *forward = tensor_of(DESC(KILN_I32, 4), VALUES(1, 2, 3, 4));
    kiln_tensor *backward = tensor_slice(forward, 0, 3, 4, -1);
    OK(kiln_runner_write_state(runner, (kiln_input[]){kiln_input_tensor("past", backward)}, 1));
    OK(pick(runner, 0));
    OK(kiln_runner_rewind(runner, 3));
    OK(pick(runner, 2));
    kiln_output past;
    OK(kiln_runner_read_state(runner, "past", &past, sizeof past));
    cr_assert_eq(past.count, 4);
    cr_expect_arr_eq(past.elements, ((int32_t[]){4, 3, 2, 30}), 4 * sizeof(int32_t));
    OK(kiln_runner_rewind(runner, 0));
    OK(pick(runner, 1));
    EXPECT_HOLDS(state_of(runner, "past"), 20);
    OK(kiln_runner_destroy(runner));
    DESTROY(forward, backward);
}
