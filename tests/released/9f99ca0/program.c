// An application of commit 9f99ca0. It uses every function that release 0.1 lacks, with known
// answers. Usage: program bundles/cpu.kiln BAKE_FOLDER
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == KILN_OK)

static kiln_bundle *bundle;
static kiln_context *context;
static kiln_queue *queue;

static void expect(int condition, const char *text, int line)
{
    if (!condition) {
        fprintf(stderr, "line %d: %s (%s)\n", line, text, kiln_last_error());
        exit(EXIT_FAILURE);
    }
}

static int holds(const kiln_tensor *tensor, const float *expected, size_t count)
{
    float actual[8];
    OK(kiln_tensor_read(tensor, queue, actual, count * sizeof *actual));
    for (size_t at = 0; at < count; at++) {
        if (!(actual[at] > expected[at] - 1e-5F && actual[at] < expected[at] + 1e-5F)) {
            return 0;
        }
    }
    return 1;
}

static void describe_rank(void)
{
    size_t count = 0;
    size_t op = 0;
    kiln_op_info info;
    OK(kiln_bundle_get_op_count(bundle, &count));
    do {
        EXPECT(op < count);
        OK(kiln_bundle_get_op(bundle, op++, &info, sizeof info));
    } while (strcmp(info.name, "rank") != 0);
    EXPECT(info.is_pipeline && info.has_kernels && !info.is_built_in && info.part_count >= 4);

    kiln_op_part part;
    OK(kiln_bundle_get_op_part(bundle, op - 1, 2, &part, sizeof part));
    EXPECT(part.kind == KILN_OP_OUTPUT && strcmp(part.name, "indices") == 0);
}

static void infer_rank(void)
{
    const kiln_desc tokens = kiln_desc_make(KILN_F32, 2, (int64_t[]){5, 16});
    const kiln_desc *inputs[] = {&tokens};
    const kiln_attr k = kiln_attr_int("k", 2);
    kiln_op op = kiln_op_make("rank");
    kiln_desc results[2];
    OK(kiln_op_infer_multi(bundle, &op, inputs, 1, results, 2, sizeof *results));
    EXPECT(results[0].type == KILN_F32 && results[1].shape[0] == 5 && results[1].shape[1] == 3);
    op.attrs = &k;
    op.attr_count = 1;
    OK(kiln_context_infer_multi(context, &op, inputs, 1, results, 2, sizeof *results));
    EXPECT(results[1].shape[1] == 2);
}

static void trace(kiln_plan *plan, kiln_tensor *input, kiln_tensor *output)
{
    kiln_trace *made = NULL;
    kiln_launch_info launch;
    size_t count = 0;
    size_t length = 0;
    OK(kiln_plan_trace(plan, queue, &input, 1, &output, 1, &made));
    OK(kiln_trace_get_count(made, &count));
    OK(kiln_trace_get_launch(made, 0, &launch, sizeof launch));
    EXPECT(count == 1 && strcmp(launch.node, "sin") == 0 && launch.bytes == 32);
    OK(kiln_trace_get_text(made, KILN_TRACE_CHROME, NULL, 0, &length));
    EXPECT(length > 0);
    OK(kiln_trace_destroy(made));
}

static void use_views(kiln_tensor *angles)
{
    kiln_tensor *view = NULL;
    OK(kiln_tensor_reshape(angles, 2, (int64_t[]){2, -1}, &view));
    EXPECT(holds(view, (float[]){90, 0, -30, 30}, 4));
    OK(kiln_tensor_destroy(view));
    OK(kiln_tensor_broadcast(angles, 2, (int64_t[]){2, 4}, &view));
    EXPECT(holds(view, (float[]){90, 0, -30, 30, 90, 0, -30, 30}, 8));
    OK(kiln_tensor_destroy(view));
    OK(kiln_tensor_windows(angles, 0, 2, 1, &view));
    EXPECT(holds(view, (float[]){90, 0, 0, -30, -30, 30}, 6));
    OK(kiln_tensor_destroy(view));
}

// The bundle's own sin takes degrees.
static void run_sin(void)
{
    static float first[] = {0, 30, 90, -90};
    static float second[] = {90, 0, -30, 30};
    const kiln_desc desc = kiln_desc_make(KILN_F32, 1, (int64_t[]){4});
    const kiln_desc *descs[] = {&desc};
    const kiln_op op = kiln_op_make("sin");
    kiln_tensor *angles = NULL;
    kiln_tensor *sines = NULL;
    kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, first, sizeof first);
    OK(kiln_tensor_declare(context, &desc, &angles));
    OK(kiln_tensor_import(angles, &memory));
    OK(kiln_tensor_create(context, &desc, &sines));
    OK(kiln_run_multi(queue, &op, &angles, 1, &sines, 1));
    EXPECT(holds(sines, (float[]){0, 0.5F, 1, -1}, 4));

    kiln_plan *plan = NULL;
    memory.handle = second;
    OK(kiln_tensor_reimport(angles, &memory));
    OK(kiln_plan_create_multi(context, &op, descs, 1, descs, 1, &plan));
    OK(kiln_plan_reserve(plan, queue));
    OK(kiln_plan_run_multi(plan, queue, &angles, 1, &sines, 1));
    EXPECT(holds(sines, (float[]){1, 0, -0.5F, 0.5F}, 4));

    trace(plan, angles, sines);
    use_views(angles);
    OK(kiln_plan_destroy(plan));
    OK(kiln_tensor_destroy(sines));
    OK(kiln_tensor_destroy(angles));
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    kiln_context_options options = kiln_context_options_make();
    options.bake_folder = argv[2];
    OK(kiln_bundle_open(argv[1], &bundle));
    OK(kiln_context_create(&options, &context));
    OK(kiln_context_add_bundle(context, bundle));
    OK(kiln_context_get_queue(context, &queue));
    describe_rank();
    infer_rank();
    run_sin();
    OK(kiln_context_destroy(context));
    OK(kiln_bundle_destroy(bundle));
    return EXIT_SUCCESS;
}
