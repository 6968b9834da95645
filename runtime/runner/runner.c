// Creates runners, and describes their pipelines.
#include "runner/runner.h"

#include "context/resolve.h"

#include <stdlib.h>

enum { USUAL_PLANS = 64 };

// The name of the context's one pipeline that is not built in.
static kiln_status find_only_pipeline(const kiln_context *context, const char **name)
{
    for (size_t bundle = 0; bundle < context->bundle_count; bundle++) {
        const struct kiln_catalog *catalog = &context->bundles[bundle].bundle->catalog;
        for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
            const struct kiln_pipeline_record *each = &catalog->pipelines[at];
            if (each->is_built_in) {
                continue;
            }
            if (*name && strcmp(*name, each->name) != 0) {
                return KILN_INVALID(
                    "the context has several pipelines, such as %s and %s; name one", *name,
                    each->name);
            }
            *name = each->name;
        }
    }
    return *name ? KILN_OK : KILN_FAIL(KILN_MISSING_KERNEL, "the context has no pipeline");
}

static kiln_status open_pipeline(kiln_runner *runner, const char *name)
{
    const struct kiln_loaded_bundle *loaded = NULL;
    KILN_TRY(name ? KILN_OK : find_only_pipeline(runner->context, &name));
    const struct kiln_pipeline_record *record =
        kiln_context_next_pipeline(runner->context, name, SIZE_MAX, &loaded);
    if (!record || record->is_built_in) {
        return KILN_FAIL(KILN_MISSING_KERNEL,
                         "the context has no pipeline \"%s\"; a built-in op needs a plan", name);
    }
    return kiln_pipeline_open(&loaded->bundle->catalog, record, &runner->pipeline);
}

static size_t port_total(const kiln_runner *runner)
{
    const uint32_t *counts = runner->pipeline.port_count;
    return (size_t)counts[KILN_PORT_INPUT] + counts[KILN_PORT_OUTPUT];
}

static kiln_status allocate_lists(kiln_runner *runner)
{
    const size_t count = port_total(runner) + 1;
    runner->memory = calloc(count, sizeof *runner->memory);
    runner->tensors = calloc(count, sizeof(kiln_tensor *));
    runner->given = calloc(count, sizeof(kiln_input *));
    runner->geometries = calloc(count, sizeof *runner->geometries);
    runner->descs = calloc(count, sizeof(kiln_desc *));
    const bool has_all =
        runner->memory && runner->tensors && runner->given && runner->geometries && runner->descs;
    return has_all ? KILN_OK : KILN_NO_MEMORY();
}

static kiln_status prepare(kiln_runner *runner, const char *pipeline,
                           const kiln_runner_options *given)
{
    kiln_runner_options options = kiln_runner_options_make();
    if (given) {
        KILN_TRY(kiln_read_struct(&options, sizeof options, given,
                                  KILN_SIZE_THROUGH(kiln_runner_options, max_plans),
                                  "kiln_runner_options"));
    }
    runner->queue = options.queue ? options.queue : runner->context->default_queue;
    KILN_TRY(kiln_check_handle(runner->queue, KILN_KIND_QUEUE));
    if (runner->queue->context != runner->context) {
        return KILN_INVALID("the queue belongs to another context");
    }
    KILN_TRY(open_pipeline(runner, pipeline));
    KILN_TRY(kiln_plan_cache_create(
        runner->context, options.max_plans ? options.max_plans : USUAL_PLANS, &runner->plans));
    return allocate_lists(runner);
}

kiln_status kiln_runner_create(kiln_context *context, const char *pipeline,
                               const kiln_runner_options *options, kiln_runner **runner)
{
    KILN_BEGIN_CREATE(runner);
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    kiln_runner *made = kiln_object_new(KILN_KIND_RUNNER, sizeof *made);
    if (!made) {
        return KILN_NO_MEMORY();
    }
    kiln_retain(context);
    made->context = context;
    const kiln_status status = prepare(made, pipeline, options);
    if (status != KILN_OK) {
        kiln_runner_destroy(made);
        return status;
    }
    *runner = made;
    return KILN_OK;
}

static void free_port_memory(const struct kiln_port_memory *memory)
{
    if (memory->view) {
        kiln_tensor_destroy(memory->view);
    }
    if (memory->storage) {
        kiln_tensor_destroy(memory->storage);
    }
    kiln_host_free(memory->host);
}

kiln_status kiln_runner_destroy(kiln_runner *runner)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    if (runner->plans) {
        kiln_plan_cache_destroy(runner->plans);
    }
    for (size_t at = 0; runner->memory && at < port_total(runner); at++) {
        free_port_memory(&runner->memory[at]);
    }
    free(runner->memory);
    free(runner->tensors);
    free(runner->given);
    free(runner->geometries);
    free(runner->descs);
    kiln_context_release(runner->context);
    kiln_object_free(runner);
    return KILN_OK;
}

kiln_status kiln_runner_find_port(const kiln_runner *runner, enum kiln_port_role role,
                                  const char *name, size_t guess, size_t *number)
{
    const struct kiln_port *ports = runner->pipeline.ports[role];
    const size_t count = runner->pipeline.port_count[role];
    for (size_t step = 0; step < count; step++) {
        *number = (guess + step) % count;
        if (strcmp(kiln_port_alias(&ports[*number]), name) == 0) {
            return KILN_OK;
        }
    }
    char names[512] = "";
    struct kiln_text text = {names, sizeof names, 0};
    for (size_t at = 0; at < count; at++) {
        kiln_text_add(&text, "%s%s", at ? ", " : "", kiln_port_alias(&ports[at]));
    }
    return KILN_INVALID("%s has no %s \"%s\"; it has %s", runner->pipeline.record->name,
                        role == KILN_PORT_INPUT ? "input" : "output", name, names);
}

// A pipeline's metadata is its first attributes.
static size_t count_metadata(const struct kiln_pipeline *pipeline)
{
    size_t count = 0;
    while (count < pipeline->record->count[KILN_PART_ATTRIBUTES] &&
           pipeline->attributes[count].kind == KILN_ATTRIBUTE_METADATA) {
        count++;
    }
    return count;
}

kiln_status kiln_runner_get_info(const kiln_runner *runner, kiln_runner_info *info,
                                 size_t info_size)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    const struct kiln_pipeline *pipeline = &runner->pipeline;
    const kiln_runner_info own = {.pipeline = pipeline->record->name,
                                  .input_count = pipeline->port_count[KILN_PORT_INPUT],
                                  .output_count = pipeline->port_count[KILN_PORT_OUTPUT],
                                  .metadata_count = count_metadata(pipeline),
                                  .plan_count = runner->plans->count};
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_runner_info, plan_count));
}

kiln_status kiln_runner_get_input(const kiln_runner *runner, size_t index, kiln_input_info *info,
                                  size_t info_size)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    const struct kiln_pipeline *pipeline = &runner->pipeline;
    KILN_TRY(kiln_check_index(index, pipeline->port_count[KILN_PORT_INPUT], "input"));
    const struct kiln_port *port = &pipeline->ports[KILN_PORT_INPUT][index];
    kiln_input_info own = {.name = kiln_port_alias(port),
                           .type = (kiln_type)port->type,
                           .rank = (int32_t)port->item_count,
                           .has_leading_axes = port->has_leading_axes};
    for (uint32_t axis = 0; axis < port->item_count; axis++) {
        const struct kiln_size_record *size =
            &pipeline->sizes[pipeline->items[port->first_item + axis].value];
        const bool is_fixed = size->kind == KILN_SIZE_NUMBER;
        own.shape[axis] = is_fixed ? (int64_t)size->left : -1;
        own.axis_names[axis] = is_fixed ? "" : size->name;
    }
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_input_info, has_leading_axes));
}

kiln_status kiln_runner_get_output(const kiln_runner *runner, size_t index, kiln_output_info *info,
                                   size_t info_size)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_index(index, runner->pipeline.port_count[KILN_PORT_OUTPUT], "output"));
    const struct kiln_port *port = &runner->pipeline.ports[KILN_PORT_OUTPUT][index];
    const kiln_output_info own = {kiln_port_alias(port), (kiln_type)port->type};
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_output_info, type));
}

kiln_status kiln_runner_get_metadata(const kiln_runner *runner, size_t index, const char **key,
                                     const char **value)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_pointer(key, "the pointer for the key"));
    KILN_TRY(kiln_check_pointer(value, "the pointer for the value"));
    KILN_TRY(kiln_check_index(index, count_metadata(&runner->pipeline), "item of metadata"));
    *key = runner->pipeline.attributes[index].name;
    *value = runner->pipeline.attributes[index].word;
    return KILN_OK;
}

kiln_status kiln_runner_find_metadata(const kiln_runner *runner, const char *key,
                                      const char **value)
{
    KILN_BEGIN_CREATE(value);
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_pointer(key, "the key"));
    for (size_t at = count_metadata(&runner->pipeline); at-- > 0;) {
        if (strcmp(runner->pipeline.attributes[at].name, key) == 0) {
            *value = runner->pipeline.attributes[at].word;
        }
    }
    return KILN_OK;
}
