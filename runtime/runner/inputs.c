// Checks the inputs that a runner is given, and puts them in its pipeline's order.
#include "runner/runner.h"

kiln_status kiln_runner_blame(const kiln_runner *runner, size_t input, kiln_status status)
{
    return status == KILN_OK
               ? KILN_OK
               : KILN_FAIL(status, "%s, input \"%s\": %s", runner->pipeline.record->name,
                           kiln_port_alias(kiln_runner_input(runner, input)), kiln_last_error());
}

static kiln_status read_geometry(const kiln_input *input, struct kiln_geometry *geometry)
{
    if (!input->desc) {
        KILN_TRY(kiln_tensor_check_memory(input->tensor));
        *geometry = input->tensor->geometry;
        return KILN_OK;
    }
    KILN_TRY(kiln_geometry_from(input->desc, geometry));
    const uint64_t dense_bytes = (uint64_t)(geometry->count * geometry->element_size);
    if (!kiln_geometry_is_dense(geometry) || geometry->layout.bytes != dense_bytes) {
        return KILN_INVALID("host elements must be dense; import other memory as a tensor");
    }
    return dense_bytes > 0 ? kiln_check_pointer(input->elements, "the array") : KILN_OK;
}

// A plan checks the same, but a runner with state works from the shapes before it plans. A plain
// input's type may select another form of the pipeline.
static kiln_status check_shape(const kiln_runner *runner, size_t number, const kiln_desc *desc)
{
    const struct kiln_port *port = kiln_runner_input(runner, number);
    const int32_t leading = desc->rank - (int32_t)port->item_count;
    bool fits = (port->has_leading_axes ? leading >= 0 : leading == 0) &&
                (port->input_kind == KILN_INPUT_PLAIN || desc->type == port->type);
    for (uint32_t axis = 0; fits && axis < port->item_count; axis++) {
        const struct kiln_size_record *size =
            &runner->pipeline.sizes[kiln_port_axis(&runner->pipeline, port, axis)];
        fits = size->kind != KILN_SIZE_NUMBER ||
               desc->shape[leading + (int32_t)axis] == (int64_t)size->left;
    }
    return fits ? KILN_OK
                : KILN_INVALID("it is %s %s, but should be %s", kiln_type_name(desc->type),
                               KILN_SHAPE(*desc), port->spelling);
}

kiln_status kiln_runner_take_input(kiln_runner *runner, const kiln_input *input, size_t number)
{
    struct kiln_runner_port *port = &runner->ports[number];
    kiln_status status = read_geometry(input, &port->geometry);
    if (status == KILN_OK && runner->state_count > 0) {
        status = check_shape(runner, number, &port->geometry.desc);
    }
    port->given = input;
    runner->descs[number] = &port->geometry.desc;
    return kiln_runner_blame(runner, number, status);
}

static kiln_status take_named(kiln_runner *runner, const kiln_input *input, size_t guess)
{
    size_t number = 0;
    KILN_TRY(kiln_check_pointer(input->name, "an input's name"));
    KILN_TRY(kiln_runner_find_port(runner, KILN_PORT_INPUT, input->name, guess, &number));
    if (runner->ports[number].given) {
        return KILN_INVALID("%s: the input \"%s\" is given twice", runner->pipeline.record->name,
                            input->name);
    }
    KILN_TRY(kiln_runner_take_input(runner, input, number));
    if (!input->desc && input->tensor->memory->runner == runner->serial) {
        return kiln_runner_blame(
            runner, number,
            KILN_INVALID("it is one of this runner's outputs or states, which a run overwrites"));
    }
    return KILN_OK;
}

kiln_status kiln_runner_take_inputs(kiln_runner *runner, const kiln_input *inputs, size_t count)
{
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        runner->ports[at].given = NULL;
    }
    for (size_t at = 0; at < count; at++) {
        KILN_TRY(kiln_check_pointer(inputs, "the list of inputs"));
        KILN_TRY(take_named(runner, &inputs[at], at));
    }
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        if (!runner->ports[at].given && kiln_runner_input_kind(runner, at) == KILN_INPUT_PLAIN) {
            return KILN_INVALID("%s: the input \"%s\" is missing", runner->pipeline.record->name,
                                kiln_port_alias(kiln_runner_input(runner, at)));
        }
    }
    return KILN_OK;
}

kiln_status kiln_runner_place_input(kiln_runner *runner, size_t number, kiln_tensor **tensor)
{
    struct kiln_runner_port *port = &runner->ports[number];
    *tensor = port->given->tensor;
    if (!port->given->desc) {
        return KILN_OK;
    }
    KILN_TRY(kiln_fit_port(runner, &port->memory, &port->geometry));
    *tensor = port->memory.view;
    return kiln_upload_to_port(runner, &port->memory, port->given->elements);
}

int64_t kiln_runner_extent(const kiln_runner *runner, uint64_t size)
{
    const struct kiln_pipeline *pipeline = &runner->pipeline;
    if (pipeline->sizes[size].kind == KILN_SIZE_NUMBER) {
        return (int64_t)pipeline->sizes[size].left;
    }
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        const struct kiln_port *port = kiln_runner_input(runner, at);
        const bool counts = port->input_kind == KILN_INPUT_PLAIN && runner->ports[at].given;
        for (uint32_t axis = 0; counts && axis < port->item_count; axis++) {
            if (kiln_port_axis(pipeline, port, axis) == size) {
                const kiln_desc *desc = runner->descs[at];
                return desc->shape[(uint32_t)desc->rank - port->item_count + axis];
            }
        }
    }
    return -1;
}
