// Calls refuse a null handle, one of another kind, zeroed memory and a null argument.
#include "support/tensors.h"

#include <kiln/opencl.h>

DEVICE_SUITE(handles);

static struct {
    kiln_desc desc;
    const kiln_desc *descs[1];
    kiln_op op;
    kiln_tensor *input;
    kiln_tensor *output;
    kiln_plan *plan;
    kiln_event *event;
    cl_command_queue cl_queue;
    cl_event cl_marker;
} good;

// Results that no refused call may give.
static struct {
    kiln_bundle *bundle;
    kiln_context *context;
    kiln_queue *queue;
    kiln_event *event;
    kiln_tensor *tensor;
    kiln_plan *plan;
    void *storage;
} made;

// A failed create must clear its result.
#define MAKES_NOTHING(call, result)                                                                \
    (made.result = (void *)&made, INVALID(call), expect_null(made.result, #call))

static void expect_null(const void *result, const char *text)
{
    cr_expect(result == NULL, "%s left a result", text);
}

static void make_good_objects(void)
{
    good.desc = DESC(KILN_F32, 4);
    good.descs[0] = &good.desc;
    good.op = kiln_op_make("neg");
    good.input = tensor_of(good.desc, VALUES(1));
    good.output = tensor_new(good.desc);
    OK(kiln_plan_create(fixture.context, &good.op, good.descs, 1, &good.desc, &good.plan));
    OK(kiln_queue_record(fixture.queue, &good.event));
    OK(kiln_queue_get_cl(fixture.queue, &good.cl_queue));
    OK(kiln_event_get_cl(good.event, &good.cl_marker));
}

static void use_and_destroy_good_objects(void)
{
    OK(kiln_plan_run(good.plan, fixture.queue, &good.input, 1, good.output));
    EXPECT_HOLDS(good.output, -1);
    OK(kiln_event_destroy(good.event));
    OK(kiln_plan_destroy(good.plan));
    DESTROY(good.input, good.output);
}

static void try_as_bundle(kiln_bundle *bad)
{
    kiln_desc desc;
    kiln_context_options options = fixture_options();
    options.bundles = &bad;
    options.bundle_count = 1;
    MAKES_NOTHING(kiln_context_create(&options, &made.context), context);
    INVALID(kiln_op_infer(bad, &good.op, good.descs, 1, &desc, sizeof desc));
    INVALID(kiln_op_validate(bad, &good.op, good.descs, 1, &good.desc));
    INVALID(kiln_bundle_destroy(bad));
}

static void try_as_context(kiln_context *bad)
{
    kiln_device_info info;
    kiln_desc desc;
    size_t length = 0;
    cl_context handle = NULL;
    cl_device_id device = NULL;
    INVALID(kiln_context_get_device(bad, &info, sizeof info));
    INVALID(kiln_context_infer(bad, &good.op, good.descs, 1, &desc, sizeof desc));
    INVALID(kiln_context_get_manifest(bad, NULL, 0, &length));
    INVALID(kiln_context_get_queue(bad, &made.queue));
    INVALID(kiln_context_get_cl(bad, &handle, &device));
    MAKES_NOTHING(kiln_queue_create(bad, &made.queue), queue);
    MAKES_NOTHING(kiln_queue_from_cl(bad, good.cl_queue, &made.queue), queue);
    MAKES_NOTHING(kiln_event_from_cl(bad, good.cl_marker, &made.event), event);
    MAKES_NOTHING(kiln_tensor_create(bad, &good.desc, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_declare(bad, &good.desc, &made.tensor), tensor);
    MAKES_NOTHING(kiln_plan_create(bad, &good.op, good.descs, 1, &good.desc, &made.plan), plan);
    INVALID(kiln_context_destroy(bad));
}

static void try_in_ops(kiln_queue *queue, kiln_tensor *input, kiln_tensor *output)
{
    INVALID(kiln_run(queue, &good.op, &input, 1, output));
    INVALID(kiln_plan_run(good.plan, queue, &input, 1, output));
    INVALID(kiln_reverse(queue, input, NULL, 0, output));
    INVALID(multiply(queue, input, good.input, output));
    INVALID(multiply(queue, good.input, input, output));
    INVALID(kiln_reduce(queue, "sum", input, NULL, 0, 0, output));
}

static void try_in_transfers(kiln_queue *queue, kiln_tensor *tensor)
{
    float values[4] = {0};
    MAKES_NOTHING(kiln_tensor_map(tensor, queue, KILN_READ, &made.storage), storage);
    INVALID(kiln_tensor_unmap(tensor, queue));
    INVALID(kiln_tensor_write(tensor, queue, values, sizeof values));
    INVALID(kiln_tensor_read(tensor, queue, values, sizeof values));
    INVALID(kiln_fill_border(queue, tensor, 1, KILN_BORDER_REPLICATE, kiln_int(0)));
}

static void try_as_queue(kiln_queue *bad)
{
    cl_command_queue handle = NULL;
    try_in_ops(bad, good.input, good.output);
    try_in_transfers(bad, good.output);
    INVALID(kiln_queue_flush(bad));
    INVALID(kiln_queue_finish(bad));
    MAKES_NOTHING(kiln_queue_record(bad, &made.event), event);
    INVALID(kiln_queue_wait(bad, good.event));
    INVALID(kiln_queue_get_cl(bad, &handle));
    INVALID(kiln_queue_destroy(bad));
}

static void try_as_event(kiln_event *bad)
{
    cl_event handle = NULL;
    INVALID(kiln_queue_wait(fixture.queue, bad));
    INVALID(kiln_event_wait(bad));
    INVALID(kiln_event_get_cl(bad, &handle));
    INVALID(kiln_event_destroy(bad));
}

static void try_as_tensor(kiln_tensor *bad)
{
    float values[4] = {0};
    const kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, values, sizeof values);
    kiln_desc desc;
    kiln_layout layout;
    uint64_t bytes = 0;
    cl_mem handle = NULL;
    try_in_ops(fixture.queue, bad, good.output);
    try_in_ops(fixture.queue, good.input, bad);
    try_in_transfers(fixture.queue, bad);
    INVALID(kiln_tensor_extend_padding(bad, LIST(int64_t, 1), LIST(int64_t, 1)));
    INVALID(kiln_tensor_allocate(bad));
    INVALID(kiln_tensor_import(bad, &memory));
    INVALID(kiln_tensor_reimport(bad, &memory));
    MAKES_NOTHING(kiln_tensor_view(bad, &good.desc, 0, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_slice(bad, 0, 0, 1, 1, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_transpose(bad, LIST(int32_t, 0), &made.tensor), tensor);
    INVALID(kiln_tensor_get_desc(bad, &desc, sizeof desc));
    INVALID(kiln_tensor_get_layout(bad, &layout, sizeof layout));
    INVALID(kiln_tensor_get_size(bad, &bytes));
    INVALID(kiln_tensor_get_cl(bad, &handle, &bytes));
    INVALID(kiln_tensor_destroy(bad));
}

static void try_as_plan(kiln_plan *bad)
{
    kiln_plan_info info;
    INVALID(kiln_plan_set_param(bad, "min", kiln_int(0)));
    INVALID(kiln_plan_run(bad, fixture.queue, &good.input, 1, good.output));
    INVALID(kiln_plan_get_info(bad, &info, sizeof info));
    INVALID(kiln_plan_reserve(bad, fixture.queue));
    INVALID(kiln_plan_destroy(bad));
}

Test(handles, wrong_handles_are_refused)
{
    make_good_objects();
    static max_align_t zeroed[256];
    void *const handles[] = {NULL,          zeroed,     fixture.bundles[0], fixture.context,
                             fixture.queue, good.event, good.input,         good.plan};
    for (size_t i = 0; i < COUNT(handles); i++) {
        void *bad = handles[i];
        try_as_bundle(bad == fixture.bundles[0] ? NULL : bad);
        try_as_context(bad == fixture.context ? NULL : bad);
        try_as_queue(bad == fixture.queue ? NULL : bad);
        try_as_event(bad == good.event ? NULL : bad);
        try_as_tensor(bad == good.input ? NULL : bad);
        try_as_plan(bad == good.plan ? NULL : bad);
    }
    use_and_destroy_good_objects();
}

static void try_null_results(void)
{
    const kiln_context_options options = fixture_options();
    const path_list list = setting_bundles();
    INVALID(kiln_device_count(NULL));
    INVALID(kiln_device_get_info(0, NULL, sizeof(kiln_device_info)));
    INVALID(kiln_bundle_open(list.paths[0], NULL));
    INVALID(kiln_context_open(list.paths[0], NULL));
    INVALID(kiln_context_create(&options, NULL));
    INVALID(kiln_context_get_device(fixture.context, NULL, sizeof(kiln_device_info)));
    INVALID(kiln_context_get_queue(fixture.context, NULL));
    INVALID(kiln_queue_create(fixture.context, NULL));
    INVALID(kiln_queue_record(fixture.queue, NULL));
    INVALID(kiln_tensor_create(fixture.context, &good.desc, NULL));
    INVALID(kiln_tensor_declare(fixture.context, &good.desc, NULL));
    INVALID(kiln_tensor_view(good.input, &good.desc, 0, NULL));
    INVALID(kiln_tensor_slice(good.input, 0, 0, 1, 1, NULL));
    INVALID(kiln_tensor_transpose(good.input, LIST(int32_t, 0), NULL));
    INVALID(kiln_tensor_get_desc(good.input, NULL, sizeof(kiln_desc)));
    INVALID(kiln_tensor_get_layout(good.input, NULL, sizeof(kiln_layout)));
    INVALID(kiln_tensor_get_size(good.input, NULL));
    INVALID(kiln_tensor_map(good.input, fixture.queue, KILN_READ, NULL));
    INVALID(kiln_tensor_read(good.input, fixture.queue, NULL, 16));
    INVALID(kiln_op_infer(default_bundle(), &good.op, good.descs, 1, NULL, sizeof(kiln_desc)));
    INVALID(kiln_plan_create(fixture.context, &good.op, good.descs, 1, &good.desc, NULL));
    INVALID(kiln_plan_get_info(good.plan, NULL, sizeof(kiln_plan_info)));
    INVALID(kiln_queue_get_cl(fixture.queue, NULL));
    INVALID(kiln_event_get_cl(good.event, NULL));
}

Test(handles, null_arguments_are_refused)
{
    make_good_objects();
    try_null_results();
    kiln_context *context = fixture.context;
    kiln_tensor *declared = tensor_declared(good.desc);
    const kiln_desc *no_desc = NULL;
    MAKES_NOTHING(kiln_bundle_open(NULL, &made.bundle), bundle);
    MAKES_NOTHING(kiln_bundle_open_memory(NULL, 100, &made.bundle), bundle);
    MAKES_NOTHING(kiln_context_open(NULL, &made.context), context);
    MAKES_NOTHING(kiln_context_create(NULL, &made.context), context);
    MAKES_NOTHING(kiln_queue_from_cl(context, NULL, &made.queue), queue);
    MAKES_NOTHING(kiln_event_from_cl(context, NULL, &made.event), event);
    MAKES_NOTHING(kiln_tensor_create(context, NULL, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_declare(context, NULL, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_view(good.input, NULL, 0, &made.tensor), tensor);
    MAKES_NOTHING(kiln_tensor_transpose(good.input, NULL, &made.tensor), tensor);
    MAKES_NOTHING(kiln_plan_create(context, NULL, good.descs, 1, &good.desc, &made.plan), plan);
    MAKES_NOTHING(kiln_plan_create(context, &good.op, NULL, 1, &good.desc, &made.plan), plan);
    MAKES_NOTHING(kiln_plan_create(context, &good.op, &no_desc, 1, &good.desc, &made.plan), plan);
    MAKES_NOTHING(kiln_plan_create(context, &good.op, good.descs, 1, NULL, &made.plan), plan);
    INVALID(kiln_tensor_import(declared, NULL));
    INVALID(kiln_tensor_extend_padding(declared, NULL, NULL));
    INVALID(kiln_tensor_write(good.input, fixture.queue, NULL, 16));
    INVALID(kiln_run(fixture.queue, NULL, &good.input, 1, good.output));
    INVALID(kiln_run(fixture.queue, &good.op, NULL, 1, good.output));
    INVALID(kiln_plan_run(good.plan, fixture.queue, NULL, 1, good.output));
    INVALID(kiln_reverse(fixture.queue, good.input, NULL, 1, good.output));
    INVALID(kiln_reduce(fixture.queue, NULL, good.input, NULL, 0, 0, good.output));
    DESTROY(declared);
    use_and_destroy_good_objects();
}
