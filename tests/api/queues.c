// Order between queues, and between threads.
#include "support/tensors.h"

#include <kiln/opencl.h>
#include <pthread.h>
#include <stdio.h>

DEVICE_SUITE(queues);

// Doubling and adding do not commute, and the first queue is held back until all is queued. So a
// wait that is dropped changes the result every time.
Test(queues, events_order_work_across_queues)
{
    enum { STEPS = 20, RESULT = (1 << (STEPS / 2)) * 3 - 2 };
    kiln_queue *queues[2] = {fixture.queue, NULL};
    OK(kiln_queue_create(fixture.context, &queues[1]));
    kiln_tensor *tensor = tensor_of(DESC(KILN_I32, 1 << 10), VALUES(1));
    kiln_tensor *two = tensor_of(SCALAR_DESC(KILN_I32), VALUES(2));
    cl_context handle = NULL;
    cl_device_id device = NULL;
    kiln_event *event = NULL;
    OK(kiln_context_get_cl(fixture.context, &handle, &device));
    cl_event gate = clCreateUserEvent(handle, NULL);
    OK(kiln_event_from_cl(fixture.context, gate, &event));
    for (int step = 0; step < STEPS; step++) {
        kiln_queue *queue = queues[step % 2];
        const kiln_op op = kiln_op_make(step % 2 ? "add" : "mul");
        OK(kiln_queue_wait(queue, event));
        OK(kiln_event_destroy(event));
        OK(kiln_run(queue, &op, (kiln_tensor *[]){tensor, two}, 2, tensor));
        OK(kiln_queue_record(queue, &event));
    }
    cr_assert(clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS);
    clReleaseEvent(gate);
    OK(kiln_event_wait(event));
    OK(kiln_event_wait(event));
    OK(kiln_event_destroy(event));
    EXPECT_HOLDS(tensor, RESULT);

    OK(multiply(queues[1], tensor, two, tensor));
    OK(kiln_queue_flush(queues[1]));
    OK(kiln_queue_finish(queues[1]));
    EXPECT_HOLDS(tensor, 2 * RESULT);

    OK(multiply(queues[1], tensor, two, tensor));
    OK(kiln_queue_destroy(queues[1]));
    INVALID(kiln_queue_destroy(fixture.queue));
    EXPECT_HOLDS(tensor, 4 * RESULT);
    DESTROY(tensor, two);
}

enum { THREADS = 6, RUNS = 40, LENGTH = 100000 };

// Criterion's assertions are for the test's own thread, so a worker only keeps notes.
typedef struct worker {
    pthread_t thread;
    kiln_queue *queue;
    kiln_tensor *shared_ones;
    kiln_tensor *factor;
    int32_t factor_value;
    char complaint[512];
} worker;

// Each run has another length, so the queue's scratch memory changes under the other threads.
static kiln_status scale_and_sum(const worker *self, int64_t length, int64_t *total)
{
    const kiln_desc vector = DESC(KILN_I32, length);
    const kiln_desc scalar = SCALAR_DESC(KILN_I64);
    enum { TENSORS = 3 };
    kiln_tensor *tensors[TENSORS] = {NULL};
    kiln_status status = kiln_tensor_view(self->shared_ones, &vector, 0, &tensors[0]);
    status = status ? status : kiln_tensor_create(fixture.context, &vector, &tensors[1]);
    status = status ? status : kiln_tensor_create(fixture.context, &scalar, &tensors[2]);
    status = status ? status : multiply(self->queue, tensors[0], self->factor, tensors[1]);
    status = status
                 ? status
                 : kiln_reduce(self->queue, "sum", tensors[1], NULL, 0, KILN_ALL_AXES, tensors[2]);
    status = status ? status : kiln_tensor_read(tensors[2], self->queue, total, sizeof *total);
    for (size_t i = 0; i < TENSORS && !status; i++) {
        status = kiln_tensor_destroy(tensors[i]);
    }
    return status;
}

static void *work(void *argument)
{
    worker *self = argument;
    for (int64_t run = 1; run <= RUNS && !*self->complaint; run++) {
        const int64_t length = run * LENGTH / RUNS;
        int64_t total = 0;
        if (scale_and_sum(self, length, &total) != KILN_OK) {
            snprintf(self->complaint, sizeof self->complaint, "%s", kiln_last_error());
        } else if (total != length * self->factor_value) {
            snprintf(self->complaint, sizeof self->complaint, "run %d has a wrong sum", (int)run);
        }
    }
    return NULL;
}

Test(queues, threads_share_a_context_a_queue_and_inputs)
{
    kiln_tensor *ones = tensor_of(DESC(KILN_I32, LENGTH), VALUES(1));
    worker workers[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.queue = fixture.queue, .shared_ones = ones, .factor_value = i + 2};
        workers[i].factor = tensor_of(SCALAR_DESC(KILN_I32), VALUES(workers[i].factor_value));
        if (i % 3 == 0) {
            OK(kiln_queue_create(fixture.context, &workers[i].queue));
        }
    }
    for (size_t i = 0; i < THREADS; i++) {
        cr_assert(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        cr_assert(pthread_join(workers[i].thread, NULL) == 0);
        cr_expect(!*workers[i].complaint, "thread %zu: %s", i, workers[i].complaint);
        DESTROY(workers[i].factor);
        if (workers[i].queue != fixture.queue) {
            OK(kiln_queue_destroy(workers[i].queue));
        }
    }
    DESTROY(ones);
}
