// Describes a runner's pipeline.
#include "runner/runner.h"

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

kiln_status kiln_runner_get_info(const kiln_runner *runner, kiln_runner_info *info,
                                 size_t info_size)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    const struct kiln_pipeline *pipeline = &runner->pipeline;
    const kiln_runner_info own = {.pipeline = pipeline->record->name,
                                  .input_count = pipeline->port_count[KILN_PORT_INPUT],
                                  .output_count = pipeline->port_count[KILN_PORT_OUTPUT],
                                  .metadata_count = kiln_metadata_count(pipeline),
                                  .plan_count = runner->plans->count,
                                  .capacity = runner->capacity};
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_runner_info, capacity));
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
                           .has_leading_axes = port->has_leading_axes,
                           .kind = kiln_runner_input_kind(runner, index)};
    for (uint32_t axis = 0; axis < port->item_count; axis++) {
        const struct kiln_size_record *size =
            &pipeline->sizes[kiln_port_axis(pipeline, port, axis)];
        const bool is_fixed = size->kind == KILN_SIZE_NUMBER;
        own.shape[axis] = is_fixed ? (int64_t)size->left : -1;
        own.axis_names[axis] = is_fixed ? "" : size->name;
    }
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_input_info, kind));
}

kiln_status kiln_runner_get_output(const kiln_runner *runner, size_t index, kiln_output_info *info,
                                   size_t info_size)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_index(index, runner->pipeline.port_count[KILN_PORT_OUTPUT], "output"));
    const struct kiln_port *port = &runner->pipeline.ports[KILN_PORT_OUTPUT][index];
    const kiln_output_info own = {kiln_port_alias(port), (kiln_type)port->type,
                                  runner->ports[kiln_runner_input_count(runner) + index].state !=
                                      NULL};
    return kiln_write_struct(info, info_size, &own, sizeof own,
                             KILN_SIZE_THROUGH(kiln_output_info, is_state));
}

kiln_status kiln_runner_get_metadata(const kiln_runner *runner, size_t index, const char **key,
                                     const char **value)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_pointer(key, "the pointer for the key"));
    KILN_TRY(kiln_check_pointer(value, "the pointer for the value"));
    KILN_TRY(kiln_check_index(index, kiln_metadata_count(&runner->pipeline), "item of metadata"));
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
    for (size_t at = kiln_metadata_count(&runner->pipeline); at-- > 0;) {
        if (strcmp(runner->pipeline.attributes[at].name, key) == 0) {
            *value = runner->pipeline.attributes[at].word;
        }
    }
    return KILN_OK;
}
