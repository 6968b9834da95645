// Runs one EPContext node.
#include "provider.h"

#include <pthread.h>

static const ONNXTensorElementDataType onnx_types[] = {
    [KILN_BOOL] = ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,
    [KILN_U8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,
    [KILN_I8] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,
    [KILN_U16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16,
    [KILN_I16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16,
    [KILN_U32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32,
    [KILN_I32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,
    [KILN_U64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64,
    [KILN_I64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
    [KILN_F16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
    [KILN_BF16] = ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16,
    [KILN_F32] = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
    [KILN_F64] = ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE,
};

#define UNUSED SIZE_MAX

struct port {
    const char *name;
    kiln_type type;
    bool is_scalar;
    size_t place; // Among the fused node's, which may have another order, or UNUSED.
};

struct ports {
    struct port *list;
    size_t count;
};

// What one run needs. A part has as many as have ever run at once.
struct worker {
    struct worker *next;
    kiln_queue *queue;
    kiln_runner *runner;
    kiln_input *inputs;
    kiln_desc *descs;
};

struct part {
    OrtNodeComputeInfo info;
    kiln_context *context;
    char *pipeline;
    struct ports inputs;
    struct ports outputs;
    pthread_mutex_t lock;
    struct worker *idle;
};

static void worker_free(struct worker *worker)
{
    if (worker->runner) {
        kiln_runner_destroy(worker->runner);
    }
    if (worker->queue) {
        kiln_queue_destroy(worker->queue);
    }
    free(worker->inputs);
    free(worker->descs);
    free(worker);
}

static OrtStatus *prepare_worker(const struct part *part, struct worker *worker)
{
    worker->inputs = calloc(part->inputs.count + 1, sizeof *worker->inputs);
    worker->descs = calloc(part->inputs.count + 1, sizeof *worker->descs);
    TRY(worker->inputs && worker->descs ? NULL : no_memory());
    TRY(from_kiln(kiln_queue_create(part->context, &worker->queue)));
    kiln_runner_options options = kiln_runner_options_make();
    options.queue = worker->queue;
    options.ignores_state = true;
    return from_kiln(kiln_runner_create(part->context, part->pipeline, &options, &worker->runner));
}

static OrtStatus *worker_create(const struct part *part, struct worker **made)
{
    struct worker *worker = calloc(1, sizeof *worker);
    if (!worker) {
        return no_memory();
    }
    OrtStatus *status = prepare_worker(part, worker);
    if (status) {
        worker_free(worker);
        return status;
    }
    *made = worker;
    return NULL;
}

static OrtStatus *read_shape(const OrtTensorTypeAndShapeInfo *info, kiln_desc *desc)
{
    size_t rank = 0;
    TRY(ort->GetDimensionsCount(info, &rank));
    desc->rank = (int32_t)rank; // Kiln refuses one that is too large.
    return ort->GetDimensions(info, desc->shape, rank < KILN_MAX_RANK ? rank : KILN_MAX_RANK);
}

static OrtStatus *take_input(const OrtKernelContext *context, const struct port *port,
                             kiln_desc *desc, kiln_input *input)
{
    const OrtValue *value = NULL;
    OrtTensorTypeAndShapeInfo *info = NULL;
    *desc = kiln_desc_make(port->type, 0, NULL);
    *input = kiln_input_host(port->name, desc, NULL);
    TRY(ort->KernelContext_GetInput(context, port->place, &value));
    TRY(ort->GetTensorData(value, &input->elements));
    TRY(ort->GetTensorTypeAndShape(value, &info));
    OrtStatus *status = read_shape(info, desc);
    ort->ReleaseTensorTypeAndShapeInfo(info);
    // ONNX Runtime lets applications give a list of one for a scalar, and they do.
    if (port->is_scalar && desc->rank == 1 && desc->shape[0] == 1) {
        desc->rank = 0;
    }
    return status;
}

// The elements go straight from the device to ONNX Runtime's tensor.
static OrtStatus *give_output(OrtKernelContext *context, const struct port *port,
                              const struct worker *worker)
{
    kiln_tensor *tensor = NULL;
    kiln_desc desc;
    OrtValue *value = NULL;
    void *elements = NULL;
    size_t bytes = 0;
    TRY(from_kiln(kiln_runner_get_tensor(worker->runner, port->name, &tensor)));
    TRY(from_kiln(kiln_tensor_get_desc(tensor, &desc, sizeof desc)));
    TRY(ort->KernelContext_GetOutput(context, port->place, desc.shape, (size_t)desc.rank, &value));
    TRY(ort->GetTensorMutableData(value, &elements));
    TRY(ort->GetTensorSizeInBytes(value, &bytes));
    return from_kiln(kiln_tensor_read(tensor, worker->queue, elements, bytes));
}

static OrtStatus *run(const struct part *part, struct worker *worker, OrtKernelContext *context)
{
    for (size_t at = 0; at < part->inputs.count; at++) {
        TRY(take_input(context, &part->inputs.list[at], &worker->descs[at], &worker->inputs[at]));
    }
    TRY(from_kiln(kiln_runner_run(worker->runner, worker->inputs, part->inputs.count)));
    for (size_t at = 0; at < part->outputs.count; at++) {
        const struct port *port = &part->outputs.list[at];
        TRY(port->place == UNUSED ? NULL : give_output(context, port, worker));
    }
    return NULL;
}

static OrtStatus *compute(OrtNodeComputeInfo *info, void *state, OrtKernelContext *context)
{
    (void)state;
    struct part *part = (struct part *)info;
    pthread_mutex_lock(&part->lock);
    struct worker *worker = part->idle;
    part->idle = worker ? worker->next : NULL;
    pthread_mutex_unlock(&part->lock);
    TRY(worker ? NULL : worker_create(part, &worker));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure has returned a status.
    kiln_queue *queue = worker->queue;
    OrtStatus *status = run(part, worker, context);
    if (status) {
        kiln_queue_finish(queue); // Or its bad data could fail the next run.
    }
    pthread_mutex_lock(&part->lock);
    worker->next = part->idle;
    part->idle = worker;
    pthread_mutex_unlock(&part->lock);
    return status;
}

static OrtStatus *create_state(OrtNodeComputeInfo *info, OrtNodeComputeContext *context,
                               void **state)
{
    (void)context;
    *state = info;
    return NULL;
}

static void release_state(OrtNodeComputeInfo *info, void *state)
{
    (void)info, (void)state;
}

// How to list either the inputs or the outputs of a node.
struct side {
    OrtStatus *(*count)(const OrtNode *, size_t *);
    OrtStatus *(*list)(const OrtNode *, const OrtValueInfo **, size_t);
};

static OrtStatus *check_type(const OrtValueInfo *value, const struct port *port)
{
    const OrtTypeInfo *type = NULL;
    const OrtTensorTypeAndShapeInfo *tensor = NULL;
    ONNXTensorElementDataType element = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    TRY(value ? ort->GetValueInfoTypeInfo(value, &type) : NULL);
    TRY(type ? ort->CastTypeInfoToTensorInfo(type, &tensor) : NULL);
    TRY(tensor ? ort->GetTensorElementType(tensor, &element) : NULL);
    return port->type <= KILN_F64 && onnx_types[port->type] == element
               ? NULL
               : fail(ORT_INVALID_GRAPH, "the bundle's \"%s\" is %s, and the model's is not",
                      port->name, kiln_type_name(port->type));
}

// `values` has the node's own, and then the fused node's.
static OrtStatus *match(struct ports *ports, const OrtValueInfo *const *values, size_t count)
{
    for (size_t at = 0; at < ports->count; at++) {
        struct port *port = &ports->list[at];
        const char *wanted = NULL;
        const char *name = NULL;
        TRY(check_type(values[at], port));
        TRY(ort->GetValueInfoName(values[at], &wanted));
        port->place = UNUSED;
        for (size_t place = 0; place < count && port->place == UNUSED; place++) {
            TRY(ort->GetValueInfoName(values[ports->count + place], &name));
            port->place = strcmp(name, wanted) == 0 ? place : UNUSED;
        }
    }
    return NULL;
}

// ONNX Runtime may have renamed the node's tensors, but their order is still the pipeline's.
static OrtStatus *find_places(struct ports *ports, struct side side, const OrtNode *node,
                              const OrtNode *fused)
{
    size_t count = 0;
    TRY(side.count(fused, &count));
    const OrtValueInfo **values = calloc(ports->count + count + 1, sizeof(OrtValueInfo *));
    OrtStatus *status = values ? side.list(node, values, ports->count) : no_memory();
    if (values && !status) {
        status = side.list(fused, values + ports->count, count);
        status = status ? status : match(ports, values, count);
    }
    free(values);
    return status;
}

static OrtStatus *describe_ports(struct part *part, const kiln_runner *runner)
{
    kiln_runner_info info;
    TRY(from_kiln(kiln_runner_get_info(runner, &info, sizeof info)));
    if (info.input_count != part->inputs.count || info.output_count != part->outputs.count) {
        return fail(ORT_INVALID_GRAPH, "the bundle's %s has other inputs or outputs than its node",
                    part->pipeline);
    }
    part->inputs.list = calloc(info.input_count + 1, sizeof(struct port));
    part->outputs.list = calloc(info.output_count + 1, sizeof(struct port));
    if (!part->inputs.list || !part->outputs.list) {
        return no_memory();
    }
    for (size_t at = 0; at < info.input_count; at++) {
        kiln_input_info input;
        TRY(from_kiln(kiln_runner_get_input(runner, at, &input, sizeof input)));
        part->inputs.list[at] = (struct port){input.name, input.type, input.rank == 0, UNUSED};
    }
    for (size_t at = 0; at < info.output_count; at++) {
        kiln_output_info output;
        TRY(from_kiln(kiln_runner_get_output(runner, at, &output, sizeof output)));
        part->outputs.list[at] = (struct port){output.name, output.type, false, UNUSED};
    }
    return NULL;
}

OrtStatus *part_create(kiln_context *context, const OrtNode *node, const OrtNode *fused,
                       OrtNodeComputeInfo **made)
{
    const struct side inputs = {ort->Node_GetNumInputs, ort->Node_GetInputs};
    const struct side outputs = {ort->Node_GetNumOutputs, ort->Node_GetOutputs};
    struct part *part = malloc(sizeof *part);
    *made = (OrtNodeComputeInfo *)part;
    if (!part) {
        return no_memory();
    }
    *part = (struct part){.info = {API_VERSION, create_state, compute, release_state},
                          .context = context,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(read_text(node, "partition_name", &part->pipeline));
    TRY(inputs.count(node, &part->inputs.count));
    TRY(outputs.count(node, &part->outputs.count));
    TRY(worker_create(part, &part->idle));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure has returned a status.
    TRY(describe_ports(part, part->idle->runner));
    TRY(find_places(&part->inputs, inputs, node, fused));
    return find_places(&part->outputs, outputs, node, fused);
}

void part_free(OrtNodeComputeInfo *info)
{
    struct part *part = (struct part *)info;
    if (!part) {
        return;
    }
    while (part->idle) {
        struct worker *worker = part->idle;
        part->idle = worker->next;
        worker_free(worker);
    }
    pthread_mutex_destroy(&part->lock);
    free(part->inputs.list);
    free(part->outputs.list);
    free(part->pipeline);
    free(part);
}
