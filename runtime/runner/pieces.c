// Runs a long prompt a piece at a time, so that its temporaries do not grow with its length.
#include "runner/runner.h"

// Negative if the input has no axis of new positions.
static int32_t positions_axis(const kiln_runner *runner, size_t number)
{
    const struct kiln_port *port = kiln_runner_input(runner, number);
    for (uint32_t axis = 0; port->input_kind < KILN_INPUT_KEPT && axis < port->item_count; axis++) {
        if (kiln_port_axis(&runner->pipeline, port, axis) == runner->growth) {
            return (int32_t)axis;
        }
    }
    return -1;
}

// An input that was given is uploaded whole, and stays as the port's view.
static kiln_status narrow_input(kiln_runner *runner, size_t number, struct kiln_step step,
                                int64_t offset)
{
    struct kiln_runner_port *port = &runner->ports[number];
    const int32_t axis = positions_axis(runner, number);
    if (axis < 0 || !port->given || port->given == &port->made) {
        return KILN_OK;
    }
    kiln_tensor *whole = port->given->desc ? port->memory.view : port->given->tensor;
    KILN_TRY(offset > 0 ? KILN_OK : kiln_runner_place_input(runner, number, &whole));
    kiln_tensor_drop(&port->piece.view);
    KILN_TRY(kiln_tensor_slice(whole, axis, offset, step.count, 1, &port->piece.view));
    runner->descs[number] = &port->piece.view->geometry.desc;
    return KILN_OK;
}

// Copies a piece's output to its place in the whole. One that has no positions is the last piece's.
static kiln_status join_output(kiln_runner *runner, size_t number, int64_t offset, int64_t total)
{
    struct kiln_runner_port *port = &runner->ports[kiln_runner_input_count(runner) + number];
    const uint32_t axes = runner->pipeline.ports[KILN_PORT_OUTPUT][number].growing_axes;
    if (port->state || axes == 0) {
        return KILN_OK;
    }
    const kiln_tensor *piece = port->piece.view;
    const int32_t axis = __builtin_ctz(axes);
    if (axis >= piece->geometry.desc.rank) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "an output lacks its axis of positions");
    }
    kiln_desc desc = piece->geometry.desc;
    struct kiln_geometry whole;
    desc.shape[axis] = total;
    KILN_TRY(kiln_geometry_from(&desc, &whole));
    KILN_TRY(kiln_fit_port(runner, &port->memory, &whole));
    kiln_tensor_set_report(port->memory.view, piece->memory->report);
    const size_t position = (size_t)(whole.layout.strides[axis] * whole.element_size);
    const size_t part = position * (size_t)piece->geometry.desc.shape[axis];
    for (size_t row = 0; row * part < piece->geometry.layout.bytes; row++) {
        KILN_TRY(CL_CHECKED(EnqueueCopyBuffer, runner->queue->handle, piece->memory->handle,
                            port->memory.view->memory->handle, row * part,
                            (row * (size_t)total + (size_t)offset) * position, part, 0, NULL,
                            NULL));
    }
    return KILN_OK;
}

kiln_status kiln_runner_step_in_pieces(kiln_runner *runner, const kiln_op *op,
                                       struct kiln_step whole)
{
    for (int64_t offset = 0; offset < whole.count; offset += runner->piece) {
        const struct kiln_step step = {whole.start + offset,
                                       kiln_min(whole.count - offset, runner->piece)};
        for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
            KILN_TRY(kiln_runner_blame(runner, at, narrow_input(runner, at, step, offset)));
        }
        KILN_TRY(kiln_runner_step(runner, op, step, true));
        for (size_t at = 0; at < kiln_runner_output_count(runner); at++) {
            KILN_TRY(join_output(runner, at, offset, whole.count));
        }
    }
    return KILN_OK;
}

// An input that disagrees on the count is left to a plan of the whole, which says so. One that has
// the count under another name may be tied to the positions.
static bool suits_pieces(const kiln_runner *runner, size_t number, int64_t count)
{
    const kiln_desc *desc = runner->descs[number];
    const int32_t positions = positions_axis(runner, number);
    if (positions >= 0) {
        return desc->shape[positions] == count;
    }
    bool suits = true;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        suits = suits && desc->shape[axis] != count;
    }
    return suits || kiln_runner_input_kind(runner, number) != KILN_INPUT_PLAIN;
}

bool kiln_runner_takes_pieces(const kiln_runner *runner, struct kiln_step whole)
{
    bool takes = runner->cache_flags & KILN_TAKES_PIECES && whole.count > runner->piece &&
                 !kiln_is_padded_behind(runner, whole);
    for (size_t at = 0; takes && at < kiln_runner_input_count(runner); at++) {
        takes = !runner->ports[at].given || suits_pieces(runner, at, whole.count);
    }
    return takes;
}
