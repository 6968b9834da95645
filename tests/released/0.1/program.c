// An application of release 0.1. It uses every function and every field of an op, with known
// answers. Usage: program STRATEGIES.kiln NUMBERS.kiln, both baked for this machine.
#include <kiln/opencl.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == KILN_OK)
#define SHAPE(...) sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), ((int64_t[]){__VA_ARGS__})
#define HOLDS(tensor, type, ...)                                                                   \
    EXPECT(holds(tensor, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static kiln_bundle *bundles[2];
static kiln_context *context;
static kiln_queue *queue;
static kiln_tensor *tensors[64];
static size_t tensor_count;

static void expect(int condition, const char *text, int line)
{
    if (!condition) {
        fprintf(stderr, "line %d: %s (%s)\n", line, text, kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

static kiln_tensor **next_tensor(void)
{
    return &tensors[tensor_count++];
}

static kiln_tensor *described(kiln_desc desc, const void *elements)
{
    kiln_tensor **made = next_tensor();
    uint64_t bytes = 0;
    OK(kiln_tensor_create(context, &desc, made));
    OK(kiln_tensor_get_size(*made, &bytes));
    OK(elements ? kiln_tensor_write(*made, queue, elements, (size_t)bytes) : KILN_OK);
    return *made;
}

static kiln_tensor *dense(kiln_type type, int32_t rank, const int64_t *shape, const void *elements)
{
    return described(kiln_desc_make(type, rank, shape), elements);
}

static int holds(const kiln_tensor *tensor, const void *expected, size_t bytes)
{
    unsigned char actual[64];
    OK(kiln_tensor_read(tensor, queue, actual, bytes));
    return memcmp(actual, expected, bytes) == 0;
}

static void open_everything(char **paths)
{
    kiln_device_info device;
    size_t devices = 0;
    OK(kiln_device_count(&devices));
    OK(kiln_device_get_info(devices - 1, &device, sizeof device));
    EXPECT(device.compute_units > 0 && *device.platform_version && *kiln_version());
    EXPECT(kiln_bundle_open_memory("KILN", 4, &bundles[0]) == KILN_BAD_BUNDLE);
    EXPECT(strcmp(kiln_status_name(KILN_BAD_BUNDLE), "bad bundle") == 0);
    EXPECT(kiln_type_size(kiln_type_from_name(kiln_type_name(KILN_QI16))) == 2);
    OK(kiln_context_open(paths[0], &context));
    OK(kiln_context_get_device(context, &device, sizeof device));
    OK(kiln_context_destroy(context));

    OK(kiln_bundle_open(paths[0], &bundles[0]));
    OK(kiln_bundle_open(paths[1], &bundles[1]));
    kiln_context_options options = kiln_context_options_make();
    options.device_kind = device.kind;
    options.device_name = device.name;
    options.bundles = bundles;
    options.bundle_count = 2;
    options.max_launch_elements = 256;
    OK(kiln_context_create(&options, &context));
    OK(kiln_context_get_queue(context, &queue));
}

static void use_short_calls(kiln_tensor *bytes)
{
    kiln_tensor *out = dense(KILN_U8, SHAPE(2, 3), NULL);
    OK(kiln_reverse(queue, bytes, (int32_t[]){-1}, 1, out));
    HOLDS(out, uint8_t, 3, 2, 1, 200, 5, 4);
    OK(kiln_mul(queue, bytes, bytes, (kiln_ratio){1, 2}, KILN_ROUND_HALF_UP, KILN_SATURATE, out));
    HOLDS(out, uint8_t, 1, 2, 5, 8, 13, 255);
    out = dense(KILN_I64, SHAPE(1, 1), NULL);
    OK(kiln_reduce(queue, "argmax", bytes, NULL, 0, KILN_ALL_AXES | KILN_KEEP_DIMS, out));
    HOLDS(out, int64_t, 5);

    const kiln_desc bare = kiln_desc_make(KILN_U8, SHAPE(2));
    kiln_tensor **padded = next_tensor();
    kiln_layout layout;
    kiln_desc desc;
    void *storage = NULL;
    OK(kiln_tensor_declare(context, &bare, padded));
    OK(kiln_tensor_extend_padding(*padded, (int64_t[]){1}, (int64_t[]){2}));
    OK(kiln_tensor_allocate(*padded));
    OK(kiln_tensor_get_desc(*padded, &desc, sizeof desc));
    OK(kiln_tensor_get_layout(*padded, &layout, sizeof layout));
    EXPECT(desc.pad_before[0] == 1 && desc.pad_after[0] == 2);
    EXPECT(layout.strides[0] == 1 && layout.offset == 1 && layout.bytes == 5);
    OK(kiln_tensor_write(*padded, queue, (uint8_t[]){7, 8}, 2));
    OK(kiln_fill_border(queue, *padded, 9, KILN_BORDER_CONSTANT, kiln_uint(3)));
    OK(kiln_fill_border(queue, *padded, 9, KILN_BORDER_UNDEFINED, kiln_int(0)));
    OK(kiln_tensor_map(*padded, queue, KILN_READ, &storage));
    EXPECT(memcmp(storage, (uint8_t[]){3, 7, 8, 3, 3}, 5) == 0);
    OK(kiln_tensor_unmap(*padded, queue));
}

static void use_op_fields(kiln_tensor *bytes)
{
    kiln_tensor *out = dense(KILN_U8, SHAPE(2, 6), NULL);
    kiln_op op = kiln_op_make("PAD");
    op.before[1] = 1;
    op.after[1] = 2;
    op.mode = KILN_BORDER_REFLECT;
    OK(kiln_run(queue, &op, &bytes, 1, out));
    HOLDS(out, uint8_t, 2, 1, 2, 3, 2, 1, 5, 4, 5, 200, 5, 4);

    out = dense(KILN_U8, SHAPE(2, 3), NULL);
    op = kiln_op_make("fill");
    op.value = kiln_real(9);
    OK(kiln_run(queue, &op, NULL, 0, out));
    HOLDS(out, uint8_t, 9, 9, 9, 9, 9, 9);

    kiln_tensor *with_axes[] = {bytes, dense(KILN_U32, SHAPE(1), (uint32_t[]){1})};
    op = kiln_op_make("reverse");
    op.flags = KILN_INNERMOST_FIRST;
    OK(kiln_run(queue, &op, with_axes, 2, out));
    HOLDS(out, uint8_t, 4, 5, 200, 1, 2, 3);

    // reverse may name an axis any number of times.
    OK(kiln_reverse(queue, bytes, (int32_t[100]){[99] = -1}, 100, out));
    HOLDS(out, uint8_t, 200, 5, 4, 3, 2, 1);

    kiln_tensor *wide = dense(KILN_F64, SHAPE(1), (double[]){3});
    OK(kiln_mul(queue, wide, wide, (kiln_ratio){0.1, 1}, KILN_ROUND_HALF_EVEN, KILN_WRAP, wide));
    HOLDS(wide, double, 9 * 0.1);
}

static void use_a_plan(void)
{
    const kiln_desc floats = kiln_desc_make(KILN_F32, SHAPE(3));
    const kiln_desc *inputs[] = {&floats};
    kiln_desc output;
    kiln_op op = kiln_op_make("quantize");
    op.output_type = KILN_QI8;
    EXPECT(kiln_op_infer(bundles[0], &op, inputs, 1, &output, sizeof output) ==
           KILN_MISSING_KERNEL);
    OK(kiln_context_infer(context, &op, inputs, 1, &output, sizeof output));
    output.step = 0.5F;
    output.zero_point = -3;
    OK(kiln_op_validate(bundles[1], &op, inputs, 1, &output));
    kiln_tensor *input = described(floats, (float[]){1, 2, 3});
    kiln_tensor *out = described(output, NULL);
    OK(kiln_run(queue, &op, &input, 1, out));
    HOLDS(out, int8_t, -1, 1, 3);

    kiln_plan *plan = NULL;
    kiln_plan_info info;
    op = kiln_op_make("threshold");
    op.params = &(kiln_param){"level", kiln_complex(1, 0)};
    op.param_count = 1;
    output = kiln_desc_make(KILN_U8, SHAPE(3));
    out = described(output, NULL);
    OK(kiln_plan_create(context, &op, inputs, 1, &output, &plan));
    OK(kiln_plan_run(plan, queue, &input, 1, out));
    HOLDS(out, uint8_t, 0, 255, 255);
    OK(kiln_plan_set_param(plan, "level", kiln_int(2)));
    OK(kiln_plan_run(plan, queue, &input, 1, out));
    HOLDS(out, uint8_t, 0, 0, 255);
    OK(kiln_plan_get_info(plan, &info, sizeof info));
    EXPECT(strstr(info.kernel, "threshold") && strcmp(info.strategy, "map.general") == 0);
    EXPECT(*info.finish_kernel == 0 && info.launches == 1 && info.scratch_bytes == 0);
    OK(kiln_plan_destroy(plan));

    char manifest[4096];
    size_t length = 0;
    OK(kiln_context_get_manifest(context, manifest, sizeof manifest, &length));
    EXPECT(length == strlen(manifest) && strstr(manifest, "map \"threshold\""));
}

static void note_release(void *user)
{
    *(int *)user = 1;
}

static void use_views_and_imports(kiln_tensor *bytes)
{
    kiln_tensor **view = next_tensor();
    OK(kiln_tensor_slice(bytes, -1, 2, 2, -2, view));
    HOLDS(*view, uint8_t, 3, 1, 200, 4);
    OK(kiln_tensor_transpose(bytes, (int32_t[]){1, 0}, view = next_tensor()));
    HOLDS(*view, uint8_t, 1, 4, 2, 5, 3, 200);
    kiln_desc desc = kiln_desc_make(KILN_U8, SHAPE(2));
    desc.strided = 1;
    desc.strides[0] = 4;
    OK(kiln_tensor_view(bytes, &desc, 1, view = next_tensor()));
    HOLDS(*view, uint8_t, 2, 200);

    uint8_t host[6] = {0, 11, 0, 0, 0, 12};
    int released = 0;
    kiln_tensor *imported = NULL;
    kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, host, 5);
    memory.offset = 1;
    memory.release = note_release;
    memory.user = &released;
    OK(kiln_tensor_declare(context, &desc, &imported));
    OK(kiln_tensor_import(imported, &memory));
    HOLDS(imported, uint8_t, 11, 12);
    OK(kiln_tensor_destroy(imported));
    EXPECT(released);
}

static void use_queues_and_opencl(const kiln_tensor *bytes)
{
    const kiln_context_options options = kiln_context_options_make();
    kiln_context *guest = NULL;
    kiln_queue *queues[2];
    kiln_event *events[2];
    cl_context cl = NULL;
    cl_device_id device = NULL;
    cl_command_queue commands = NULL;
    cl_event marker = NULL;
    cl_mem buffer = NULL;
    uint64_t offset = 1;
    OK(kiln_context_get_cl(context, &cl, &device));
    OK(kiln_context_from_cl(&options, cl, device, &guest));
    OK(kiln_queue_create(context, &queues[0]));
    OK(kiln_queue_get_cl(queues[0], &commands));
    OK(kiln_queue_from_cl(guest, commands, &queues[1]));
    OK(kiln_queue_record(queue, &events[0]));
    OK(kiln_event_get_cl(events[0], &marker));
    OK(kiln_event_from_cl(guest, marker, &events[1]));
    OK(kiln_tensor_get_cl(bytes, &buffer, &offset));
    EXPECT(buffer && offset == 0);
    for (int at = 0; at < 2; at++) {
        OK(kiln_queue_wait(queues[at], events[at]));
        OK(kiln_queue_flush(queues[at]));
        OK(kiln_event_wait(events[at]));
        OK(kiln_queue_finish(queues[at]));
        OK(kiln_event_destroy(events[at]));
        OK(kiln_queue_destroy(queues[at]));
    }
    OK(kiln_context_destroy(guest));
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    open_everything(argv + 1);
    kiln_tensor *bytes = dense(KILN_U8, SHAPE(2, 3), (uint8_t[]){1, 2, 3, 4, 5, 200});
    use_short_calls(bytes);
    use_op_fields(bytes);
    use_a_plan();
    use_views_and_imports(bytes);
    use_queues_and_opencl(bytes);
    while (tensor_count > 0) {
        OK(kiln_tensor_destroy(tensors[--tensor_count]));
    }
    OK(kiln_context_destroy(context));
    OK(kiln_bundle_destroy(bundles[0]));
    OK(kiln_bundle_destroy(bundles[1]));
    return EXIT_SUCCESS;
}
