// Which waits report an index out of range. The pipeline is in tests/bundles/pipeline.lua.
#include "support/tensors.h"

#include <pthread.h>

DEVICE_SUITE(bad_data);

#define IS_BAD(call, index)                                                                        \
    FAILS(call, KILN_BAD_DATA,                                                                     \
          "checked_pick, node \"pick\": index " #index " is outside an axis of 3")

// One element of 10, 20 and 30.
struct pick {
    kiln_plan *plan;
    kiln_tensor *inputs[2];
    kiln_tensor *output;
};

static struct pick plan_pick(int index)
{
    const kiln_desc table = DESC(KILN_I32, 3);
    const kiln_desc one = DESC(KILN_I32, 1);
    const kiln_op op = kiln_op_make("checked_pick");
    struct pick pick = {
        .inputs = {tensor_of(table, VALUES(10, 20, 30)), tensor_of(one, VALUES(index))},
        .output = tensor_new(one),
    };
    OK(kiln_plan_create(fixture.context, &op, (const kiln_desc *[]){&table, &one}, 2, &one,
                        &pick.plan));
    return pick;
}

static kiln_status run(const struct pick *pick, kiln_queue *queue)
{
    return kiln_plan_run(pick->plan, queue, pick->inputs, 2, pick->output);
}

static void destroy(const struct pick *pick)
{
    OK(kiln_plan_destroy(pick->plan));
    DESTROY(pick->inputs[0], pick->inputs[1], pick->output);
}

Test(bad_data, a_finish_names_the_first_fault_once)
{
    const struct pick picks[] = {plan_pick(-1), plan_pick(3), plan_pick(-4)};
    for (size_t at = 0; at < 3; at++) {
        OK(run(&picks[at], fixture.queue));
    }
    destroy(&picks[1]);
    IS_BAD(kiln_queue_finish(fixture.queue), 3);
    OK(kiln_queue_finish(fixture.queue));
    OK(run(&picks[0], fixture.queue));
    EXPECT_HOLDS(picks[0].output, 30);
    destroy(&picks[0]);
    destroy(&picks[2]);
}

Test(bad_data, an_output_cannot_be_read_until_it_is_written_again)
{
    const struct pick bad = plan_pick(3);
    int32_t value = 7;
    void *storage = NULL;
    OK(run(&bad, fixture.queue));
    IS_BAD(kiln_tensor_map(bad.output, fixture.queue, KILN_READ, &storage), 3);
    cr_expect_null(storage);
    FAILS(kiln_tensor_unmap(bad.output, fixture.queue), KILN_INVALID_STATE, "not mapped");
    OK(kiln_queue_finish(fixture.queue));
    IS_BAD(kiln_tensor_read(bad.output, fixture.queue, &value, sizeof value), 3);
    value = 7;
    OK(kiln_tensor_write(bad.output, fixture.queue, &value, sizeof value));
    EXPECT_HOLDS(bad.output, 7);
    destroy(&bad);
}

Test(bad_data, an_event_tells_of_the_runs_before_it)
{
    const struct pick good = plan_pick(1);
    const struct pick bad = plan_pick(3);
    kiln_event *events[3] = {NULL};
    OK(run(&good, fixture.queue));
    OK(kiln_queue_record(fixture.queue, &events[0]));
    OK(run(&bad, fixture.queue));
    OK(kiln_queue_record(fixture.queue, &events[1]));
    OK(run(&good, fixture.queue));
    OK(kiln_queue_record(fixture.queue, &events[2]));
    OK(kiln_event_wait(events[0]));
    IS_BAD(kiln_event_wait(events[2]), 3);
    OK(kiln_event_wait(events[2]));
    IS_BAD(kiln_event_wait(events[1]), 3);
    IS_BAD(kiln_event_wait(events[1]), 3);
    OK(kiln_queue_finish(fixture.queue));
    EXPECT_HOLDS(good.output, 20);
    for (size_t at = 0; at < 3; at++) {
        OK(kiln_event_destroy(events[at]));
    }
    destroy(&good);
    destroy(&bad);
}

// There are more events than the queue's ring has slots.
Test(bad_data, a_fault_waits_for_a_finish_if_its_event_is_dropped)
{
    const struct pick good = plan_pick(1);
    const struct pick bad = plan_pick(3);
    for (int round = 0; round < 600; round++) {
        kiln_event *event = NULL;
        OK(run(round == 5 ? &bad : &good, fixture.queue));
        OK(kiln_queue_record(fixture.queue, &event));
        OK(kiln_event_destroy(event));
    }
    IS_BAD(kiln_queue_finish(fixture.queue), 3);
    OK(kiln_queue_finish(fixture.queue));
    EXPECT_HOLDS(good.output, 20);
    destroy(&good);
    destroy(&bad);
}

Test(bad_data, an_output_stays_spoilt_when_its_queue_is_gone)
{
    const struct pick bad = plan_pick(3);
    int32_t value = 0;
    kiln_queue *queue = NULL;
    OK(kiln_queue_create(fixture.context, &queue));
    OK(run(&bad, queue));
    OK(kiln_queue_destroy(queue));
    IS_BAD(kiln_tensor_read(bad.output, fixture.queue, &value, sizeof value), 3);
    destroy(&bad);
}

Test(bad_data, a_trace_fails)
{
    const struct pick bad = plan_pick(3);
    kiln_trace *trace = NULL;
    IS_BAD(kiln_plan_trace(bad.plan, fixture.queue, bad.inputs, 2, &bad.output, 1, &trace), 3);
    cr_expect_null(trace);
    OK(kiln_queue_finish(fixture.queue));
    destroy(&bad);
}

enum { ROUNDS = 300 };

struct worker {
    struct pick pick;
    kiln_queue *queue;
    kiln_status expected;
    int matches;
};

static void *run_and_read(void *argument)
{
    struct worker *worker = argument;
    for (int round = 0; round < ROUNDS && run(&worker->pick, worker->queue) == KILN_OK; round++) {
        int32_t value = 0;
        worker->matches += kiln_tensor_read(worker->pick.output, worker->queue, &value,
                                            sizeof value) == worker->expected;
    }
    return NULL;
}

Test(bad_data, threads_never_miss_a_fault_and_another_queue_never_sees_it)
{
    struct worker workers[] = {
        {.pick = plan_pick(3), .queue = fixture.queue, .expected = KILN_BAD_DATA},
        {.pick = plan_pick(4), .queue = fixture.queue, .expected = KILN_BAD_DATA},
        {.pick = plan_pick(0), .expected = KILN_OK},
    };
    pthread_t threads[3];
    OK(kiln_queue_create(fixture.context, &workers[2].queue));
    for (size_t at = 0; at < 3; at++) {
        cr_assert(pthread_create(&threads[at], NULL, run_and_read, &workers[at]) == 0);
    }
    for (size_t at = 0; at < 3; at++) {
        pthread_join(threads[at], NULL);
        cr_expect(workers[at].matches == ROUNDS, "thread %zu: %d", at, workers[at].matches);
        destroy(&workers[at].pick);
    }
    OK(kiln_queue_destroy(workers[2].queue));
}
