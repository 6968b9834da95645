// Kiln inside an application that has OpenCL objects of its own.
#include "support/tensors.h"

#include <kiln/opencl.h>
#include <pthread.h>
#include <time.h>

DEVICE_SUITE(interop);

#define CL_OK(call) cr_assert((call) == CL_SUCCESS, "%s", #call)

typedef struct application {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
} application;

// Makes the fixture's context one that is adopted from the application.
static application start_application(void)
{
    application app = {0};
    cl_int error = CL_SUCCESS;
    OK(kiln_context_get_cl(fixture.context, &app.context, &app.device));
    app.context = clCreateContext(NULL, 1, &app.device, NULL, NULL, &error);
    CL_OK(error);
    app.queue = clCreateCommandQueue(app.context, app.device, 0, &error);
    CL_OK(error);

    kiln_context_options options = fixture_options();
    options.device_name = "a filter that is ignored";
    OK(kiln_context_destroy(fixture.context));
    OK(kiln_context_from_cl(&options, app.context, app.device, &fixture.context));
    OK(kiln_context_get_queue(fixture.context, &fixture.queue));
    return app;
}

static void release_application(const application *app)
{
    CL_OK(clReleaseCommandQueue(app->queue));
    CL_OK(clReleaseContext(app->context));
}

static cl_mem buffer_of(cl_context context, void *values, size_t bytes)
{
    cl_int error = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &error);
    CL_OK(error);
    return buffer;
}

static void expect_handles_come_back(const application *app, const kiln_queue *queue,
                                     kiln_tensor *tensor, cl_mem buffer)
{
    application back = {0};
    OK(kiln_context_get_cl(fixture.context, &back.context, &back.device));
    OK(kiln_queue_get_cl(queue, &back.queue));
    cr_expect(back.context == app->context && back.device == app->device &&
              back.queue == app->queue);

    cl_mem memory = NULL;
    uint64_t offset = 0;
    kiln_tensor *view = tensor_slice(tensor, 0, 2, 2, -1);
    OK(kiln_tensor_get_cl(view, &memory, &offset));
    cr_expect(memory == buffer && offset == 2 * sizeof(float));
    DESTROY(view);
}

Test(interop, adopts_the_applications_objects)
{
    const application app = start_application();
    float values[] = {-1, 2, 3, 4, -1};
    cl_mem buffer = buffer_of(app.context, values, sizeof values);
    kiln_queue *queue = NULL;
    OK(kiln_queue_from_cl(fixture.context, app.queue, &queue));
    kiln_tensor *tensor = tensor_declared(DESC(KILN_F32, 3));
    kiln_import memory = kiln_import_make(KILN_IMPORT_CL_MEM, buffer, 3 * sizeof(float));
    memory.offset = 3 * sizeof(float);
    INVALID(kiln_tensor_import(tensor, &memory));
    memory.offset = sizeof(float);
    OK(kiln_tensor_import(tensor, &memory));
    expect_handles_come_back(&app, queue, tensor, buffer);

    OK(multiply(queue, tensor, tensor, tensor));
    CL_OK(clEnqueueReadBuffer(app.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    cr_expect(values[0] == -1 && values[1] == 4 && values[3] == 16 && values[4] == -1);

    CL_OK(clReleaseMemObject(buffer));
    release_application(&app);
    OK(multiply(queue, tensor, tensor, tensor));
    OK(kiln_queue_destroy(queue));
    EXPECT_HOLDS(tensor, 16, 81, 256);
    DESTROY(tensor);
}

Test(interop, refuses_objects_that_do_not_fit)
{
    const application app = start_application();
    kiln_queue *queue = NULL;
    cl_command_queue unordered =
        clCreateCommandQueue(app.context, app.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (unordered) {
        FAILS(kiln_queue_from_cl(fixture.context, unordered, &queue), KILN_INVALID_ARGUMENT,
              "order");
        CL_OK(clReleaseCommandQueue(unordered));
    }

    const application other = start_application();
    float value = 0;
    cl_mem foreign = buffer_of(app.context, &value, sizeof value);
    const kiln_import memory = kiln_import_make(KILN_IMPORT_CL_MEM, foreign, sizeof value);
    kiln_tensor *tensor = tensor_declared(SCALAR_DESC(KILN_F32));
    uint64_t offset = 0;
    cl_mem none = NULL;
    INVALID(kiln_tensor_import(tensor, &memory));
    FAILS(kiln_tensor_get_cl(tensor, &none, &offset), KILN_INVALID_STATE, "");
    INVALID(kiln_queue_from_cl(fixture.context, app.queue, &queue));
    DESTROY(tensor);
    CL_OK(clReleaseMemObject(foreign));
    release_application(&app);
    release_application(&other);
}

// The application's event holds the queue shut, so a call that waited on the host would hang.
Test(interop, reverse_reads_its_axes_when_it_runs)
{
    const application app = start_application();
    kiln_tensor *inputs[] = {tensor_of(DESC(KILN_U8, 2, 2), VALUES(1, 2, 3, 4)),
                             tensor_of(DESC(KILN_I32, 1), VALUES(0))};
    kiln_tensor *output = tensor_new(DESC(KILN_U8, 2, 2));
    cl_event gate = clCreateUserEvent(app.context, NULL);
    kiln_event *opened = NULL;
    kiln_event *done = NULL;
    OK(kiln_event_from_cl(fixture.context, gate, &opened));
    OK(kiln_queue_wait(fixture.queue, opened));

    kiln_op fill = kiln_op_make("fill");
    fill.value = kiln_int(1);
    const kiln_op reverse = kiln_op_make("reverse");
    OK(kiln_run(fixture.queue, &fill, NULL, 0, inputs[1]));
    OK(kiln_run(fixture.queue, &reverse, inputs, 2, output));
    OK(kiln_queue_record(fixture.queue, &done));

    cl_event marker = NULL;
    cl_int state = CL_COMPLETE;
    OK(kiln_event_get_cl(done, &marker));
    CL_OK(clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    cr_expect(state > CL_COMPLETE, "the queue did not wait for the event");
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    CL_OK(clReleaseEvent(gate));
    CL_OK(clWaitForEvents(1, &marker));
    OK(kiln_event_wait(opened));
    EXPECT_HOLDS(output, 2, 1, 4, 3);

    OK(kiln_event_destroy(opened));
    OK(kiln_event_destroy(done));
    DESTROY(inputs[0], inputs[1], output);
    release_application(&app);
}

// It starts late, so that the other thread is waiting by then.
static void *make_a_queue_then_open(void *gate)
{
    kiln_queue *queue = NULL;
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    const bool made = kiln_queue_create(fixture.context, &queue) == KILN_OK;
    clSetUserEventStatus(gate, CL_COMPLETE);
    return made ? queue : NULL;
}

// Destroying imported memory waits for every queue. If that held up queues, this would hang.
Test(interop, waiting_for_imported_memory_blocks_no_other_thread, .timeout = 60)
{
    const application app = start_application();
    float value = 3;
    const kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, &value, sizeof value);
    kiln_tensor *tensor = tensor_declared(SCALAR_DESC(KILN_F32));
    OK(kiln_tensor_import(tensor, &memory));
    cl_event gate = clCreateUserEvent(app.context, NULL);
    kiln_event *opened = NULL;
    OK(kiln_event_from_cl(fixture.context, gate, &opened));
    OK(kiln_queue_wait(fixture.queue, opened));
    OK(multiply(fixture.queue, tensor, tensor, tensor));

    pthread_t thread;
    void *queue = NULL;
    cr_assert(pthread_create(&thread, NULL, make_a_queue_then_open, gate) == 0);
    DESTROY(tensor);
    cr_assert(pthread_join(thread, &queue) == 0);
    OK(kiln_queue_destroy(queue));
    OK(kiln_event_destroy(opened));
    CL_OK(clReleaseEvent(gate));
    release_application(&app);
}

Test(interop, a_buffer_is_used_only_as_its_flags_allow)
{
    const application app = start_application();
    kiln_tensor *plain = tensor_of(DESC(KILN_F32, 4), VALUES(3));
    kiln_tensor *limited = tensor_declared(DESC(KILN_F32, 4));
    const cl_mem_flags flags[] = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
    for (size_t at = 0; at < COUNT(flags); at++) {
        cl_mem buffer = clCreateBuffer(app.context, flags[at], 16, NULL, NULL);
        const kiln_import memory = kiln_import_make(KILN_IMPORT_CL_MEM, buffer, 16);
        OK(kiln_tensor_reimport(limited, &memory));
        CL_OK(clReleaseMemObject(buffer));
        const bool reads = flags[at] == CL_MEM_READ_ONLY;
        OK(multiply(fixture.queue, plain, reads ? limited : plain, reads ? plain : limited));
        FAILS(multiply(fixture.queue, plain, reads ? plain : limited, reads ? limited : plain),
              KILN_INVALID_ARGUMENT, reads ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    }

    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc size = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    cl_mem image = clCreateImage(app.context, CL_MEM_READ_WRITE, &format, &size, NULL, NULL);
    const kiln_import memory = kiln_import_make(KILN_IMPORT_CL_MEM, image, 256);
    FAILS(kiln_tensor_reimport(limited, &memory), KILN_INVALID_ARGUMENT, "takes no images");
    CL_OK(clReleaseMemObject(image));
    DESTROY(plain, limited);
    release_application(&app);
}
