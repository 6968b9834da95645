// A runner's run, and its outputs.
#include "runner/runner.h"

static size_t input_count_of(const kiln_runner *runner)
{
    return runner->pipeline.port_count[KILN_PORT_INPUT];
}

static size_t output_count_of(const kiln_runner *runner)
{
    return runner->pipeline.port_count[KILN_PORT_OUTPUT];
}

static kiln_status check_is_no_output(const kiln_runner *runner, const kiln_input *input)
{
    const struct kiln_port_memory *outputs = runner->memory + input_count_of(runner);
    for (size_t at = 0; at < output_count_of(runner); at++) {
        if (outputs[at].storage && outputs[at].storage->memory == input->tensor->memory) {
            return KILN_INVALID("it is one of this runner's outputs, which a run overwrites");
        }
    }
    return KILN_OK;
}

static kiln_status describe_input(kiln_runner *runner, const kiln_input *input, size_t number)
{
    if (!input->desc) {
        KILN_TRY(kiln_tensor_check_memory(input->tensor));
        runner->descs[number] = &input->tensor->geometry.desc;
        return check_is_no_output(runner, input);
    }
    struct kiln_geometry *geometry = &runner->geometries[number];
    KILN_TRY(kiln_geometry_from(input->desc, geometry));
    runner->descs[number] = &geometry->desc;
    const uint64_t dense_bytes = (uint64_t)(geometry->count * geometry->element_size);
    if (!kiln_geometry_is_dense(geometry) || geometry->layout.bytes != dense_bytes) {
        return KILN_INVALID("host elements must be dense; import other memory as a tensor");
    }
    return dense_bytes > 0 ? kiln_check_pointer(input->elements, "the array") : KILN_OK;
}

static kiln_status order_inputs(kiln_runner *runner, const kiln_input *inputs, size_t count)
{
    const char *pipeline = runner->pipeline.record->name;
    memset(runner->given, 0, input_count_of(runner) * sizeof(kiln_input *));
    for (size_t at = 0; at < count; at++) {
        size_t number = 0;
        KILN_TRY(kiln_check_pointer(inputs, "the list of inputs"));
        const char *name = inputs[at].name;
        KILN_TRY(kiln_check_pointer(name, "an input's name"));
        KILN_TRY(kiln_runner_find_port(runner, KILN_PORT_INPUT, name, at, &number));
        if (runner->given[number]) {
            return KILN_INVALID("%s: the input \"%s\" is given twice", pipeline, name);
        }
        runner->given[number] = &inputs[at];
        const kiln_status status = describe_input(runner, &inputs[at], number);
        if (status != KILN_OK) {
            return KILN_FAIL(status, "%s, input \"%s\": %s", pipeline, name, kiln_last_error());
        }
    }
    for (size_t at = 0; at < input_count_of(runner); at++) {
        if (!runner->given[at]) {
            return KILN_INVALID("%s: the input \"%s\" is missing", pipeline,
                                kiln_port_alias(&runner->pipeline.ports[KILN_PORT_INPUT][at]));
        }
    }
    return KILN_OK;
}

// Bundles may hold several things of one name, and a plan is for the first that takes the inputs.
// The runner put those in its own pipeline's order.
static kiln_status check_same_names(const kiln_runner *runner, const kiln_plan *plan)
{
    const struct kiln_pipeline_record *planned = plan->recipe.pipeline;
    const char *name = runner->pipeline.record->name;
    if (planned == runner->pipeline.record) {
        return KILN_OK;
    }
    if (!planned) {
        return KILN_INVALID("an earlier bundle's op hides the pipeline %s", name);
    }
    const struct kiln_port *ours = runner->pipeline.ports[KILN_PORT_INPUT];
    const struct kiln_port *theirs =
        plan->loaded->bundle->catalog.ports + planned->first[KILN_PART_PORTS];
    for (size_t at = 0; at < input_count_of(runner) + output_count_of(runner); at++) {
        if (strcmp(kiln_port_alias(&ours[at]), kiln_port_alias(&theirs[at])) != 0) {
            return KILN_INVALID("%s: these inputs select another pipeline of that name, which has "
                                "\"%s\" in place of \"%s\"",
                                name, kiln_port_alias(&theirs[at]), kiln_port_alias(&ours[at]));
        }
    }
    return KILN_OK;
}

static void drop(kiln_tensor **tensor)
{
    if (*tensor) {
        kiln_tensor_destroy(*tensor);
        *tensor = NULL;
    }
}

// Shapes often grow a little from run to run, so memory that must grow gets room to spare.
static uint64_t grown_size(const kiln_context *context, uint64_t old, uint64_t needed)
{
    const uint64_t roomy = old + old / 2;
    return roomy > needed && roomy <= context->device.info.max_tensor_bytes ? roomy : needed;
}

static bool is_same_view(const struct kiln_geometry *a, const struct kiln_geometry *b)
{
    return a->desc.type == b->desc.type && a->desc.step == b->desc.step &&
           a->desc.zero_point == b->desc.zero_point && kiln_geometry_same_places(a, b);
}

static kiln_status fit_view(kiln_context *context, struct kiln_port_memory *memory,
                            const struct kiln_geometry *wanted)
{
    if (memory->view && is_same_view(&memory->view->geometry, wanted)) {
        return KILN_OK;
    }
    drop(&memory->view);
    const uint64_t held = memory->storage ? memory->storage->geometry.layout.bytes : 0;
    if (!memory->storage || held < wanted->layout.bytes) {
        const int64_t size = (int64_t)grown_size(context, held, wanted->layout.bytes);
        const kiln_desc bytes = kiln_desc_make(KILN_U8, 1, &size);
        drop(&memory->storage);
        KILN_TRY(kiln_tensor_create(context, &bytes, &memory->storage));
    }
    return kiln_tensor_view(memory->storage, &wanted->desc, 0, &memory->view);
}

static kiln_status place_inputs(kiln_runner *runner)
{
    for (size_t at = 0; at < input_count_of(runner); at++) {
        const kiln_input *input = runner->given[at];
        struct kiln_port_memory *memory = &runner->memory[at];
        if (input->desc) {
            KILN_TRY(fit_view(runner->context, memory, &runner->geometries[at]));
            KILN_TRY(kiln_tensor_upload(memory->view, runner->queue, input->elements));
        }
        runner->tensors[at] = input->desc ? memory->view : input->tensor;
    }
    return KILN_OK;
}

// A recipe's first buffers are its outputs.
static kiln_status place_outputs(kiln_runner *runner, const kiln_plan *plan)
{
    const size_t first = input_count_of(runner);
    for (size_t at = 0; at < output_count_of(runner); at++) {
        struct kiln_port_memory *memory = &runner->memory[first + at];
        KILN_TRY(fit_view(runner->context, memory, &plan->recipe.buffers[at].geometry));
        runner->tensors[first + at] = memory->view;
    }
    return KILN_OK;
}

kiln_status kiln_runner_run_with(kiln_runner *runner, const kiln_input *inputs, size_t input_count,
                                 const kiln_attr *sizes, size_t size_count,
                                 const kiln_param *params, size_t param_count)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    runner->has_outputs = false;
    KILN_TRY(order_inputs(runner, inputs, input_count));
    struct kiln_request request = {.op = kiln_op_make(runner->pipeline.record->name),
                                   .inputs = runner->descs,
                                   .input_count = input_count,
                                   .output_count = output_count_of(runner)};
    request.op.attrs = sizes;
    request.op.attr_count = size_count;
    request.op.params = params;
    request.op.param_count = param_count;
    kiln_plan *plan = NULL;
    KILN_TRY(kiln_plan_cache_serve(runner->plans, &request, &plan));
    KILN_TRY(check_same_names(runner, plan));
    KILN_TRY(place_inputs(runner));
    KILN_TRY(place_outputs(runner, plan));
    KILN_TRY(kiln_plan_run_multi(plan, runner->queue, runner->tensors, input_count,
                                 runner->tensors + input_count, request.output_count));
    runner->has_outputs = true;
    return KILN_OK;
}

kiln_status kiln_runner_run(kiln_runner *runner, const kiln_input *inputs, size_t input_count)
{
    return kiln_runner_run_with(runner, inputs, input_count, NULL, 0, NULL, 0);
}

static kiln_status find_output(kiln_runner *runner, const char *name,
                               struct kiln_port_memory **memory)
{
    size_t number = 0;
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(name ? kiln_runner_find_port(runner, KILN_PORT_OUTPUT, name, 0, &number) : KILN_OK);
    if (!runner->has_outputs) {
        return KILN_FAIL(KILN_INVALID_STATE,
                         "%s has no outputs: it has not run, or its last run failed",
                         runner->pipeline.record->name);
    }
    *memory = &runner->memory[input_count_of(runner) + number];
    return KILN_OK;
}

kiln_status kiln_runner_get_tensor(kiln_runner *runner, const char *name, kiln_tensor **tensor)
{
    struct kiln_port_memory *memory = NULL;
    KILN_BEGIN_CREATE(tensor);
    KILN_TRY(find_output(runner, name, &memory));
    *tensor = memory->view;
    return KILN_OK;
}

static kiln_status fit_host(kiln_context *context, struct kiln_port_memory *memory, uint64_t bytes)
{
    if (memory->host && memory->host_bytes >= bytes) {
        return KILN_OK;
    }
    kiln_host_free(memory->host);
    memory->host_bytes = grown_size(context, memory->host_bytes, bytes);
    return kiln_host_allocate(context, (size_t)memory->host_bytes, &memory->host);
}

kiln_status kiln_runner_read(kiln_runner *runner, const char *name, kiln_output *output,
                             size_t output_size)
{
    struct kiln_port_memory *memory = NULL;
    KILN_TRY(find_output(runner, name, &memory));
    const struct kiln_geometry *geometry = &memory->view->geometry;
    const size_t bytes = (size_t)geometry->layout.bytes;
    KILN_TRY(fit_host(runner->context, memory, bytes));
    KILN_TRY(kiln_tensor_read(memory->view, runner->queue, memory->host, bytes));
    kiln_output own = {.type = geometry->desc.type,
                       .rank = geometry->desc.rank,
                       .count = (size_t)geometry->count,
                       .elements = memory->host};
    memcpy(own.shape, geometry->desc.shape, sizeof own.shape);
    return kiln_write_struct(output, output_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_output, elements));
}
