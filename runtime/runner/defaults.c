// Makes the attention mask and the positions that a run leaves out. Both follow from the caches'
// length, and from the padding in the last mask that was given.
#include "runner/runner.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_padding(const struct kiln_padding *padding, int64_t row, int64_t position)
{
    return padding->flags && row < padding->rows && position < padding->length &&
           padding->flags[row * padding->stride + position];
}

static int64_t last_extent(const struct kiln_geometry *geometry)
{
    return geometry->desc.shape[geometry->desc.rank - 1];
}

static int64_t rows_of(const struct kiln_geometry *geometry)
{
    return geometry->count / kiln_max(last_extent(geometry), 1);
}

// Gives the port an input of this last extent, with room on the host for its elements.
static kiln_status make_input(kiln_runner *runner, size_t number, int64_t extent)
{
    const struct kiln_port *port = kiln_runner_input(runner, number);
    struct kiln_runner_port *own = &runner->ports[number];
    kiln_desc desc = kiln_desc_make((kiln_type)port->type, (int32_t)port->item_count, NULL);
    for (uint32_t axis = 0; axis + 1 < port->item_count; axis++) {
        desc.shape[axis] =
            kiln_runner_extent(runner, kiln_port_axis(&runner->pipeline, port, axis));
    }
    desc.shape[desc.rank - 1] = extent;
    KILN_TRY(kiln_geometry_from(&desc, &own->geometry));
    KILN_TRY(kiln_fit_host(runner, &own->memory, own->geometry.layout.bytes));
    own->made = kiln_input_host(port->name, &own->geometry.desc, own->memory.host);
    own->given = &own->made;
    runner->descs[number] = &own->geometry.desc;
    return KILN_OK;
}

static void store(const struct kiln_runner_port *port, int64_t index, int64_t value)
{
    const int64_t size = port->geometry.element_size;
    kiln_store_le((uint8_t *)port->memory.host + index * size, (int)size, (uint64_t)value);
}

static bool is_same_padding(const struct kiln_padding *a, const struct kiln_padding *b)
{
    return a->flags == b->flags && a->length == b->length;
}

// A pipeline that takes any length gets a mask for its whole capacity. That stays on the device
// until the padding or the batch changes.
static kiln_status make_mask(kiln_runner *runner, size_t number, struct kiln_step step)
{
    struct kiln_runner_port *port = &runner->ports[number];
    const bool is_full = kiln_runner_takes_any_length(runner);
    const int64_t total = is_full ? runner->capacity : step.start + step.count;
    KILN_TRY(make_input(runner, number, total));
    const bool is_sent = is_full && port->memory.view &&
                         port->memory.view->geometry.count == port->geometry.count &&
                         is_same_padding(&runner->sent_padding, &runner->run_padding);
    for (int64_t row = 0; !is_sent && row < rows_of(&port->geometry); row++) {
        for (int64_t at = 0; at < total; at++) {
            store(port, row * total + at, !is_padding(&runner->run_padding, row, at));
        }
    }
    if (is_full) {
        kiln_tensor *sent = port->memory.view;
        runner->sent_padding.length = -1;
        KILN_TRY(is_sent ? KILN_OK : kiln_runner_place_input(runner, number, &sent));
        runner->sent_padding = runner->run_padding;
        port->made = kiln_input_tensor(port->made.name, sent);
    }
    return KILN_OK;
}

// Where a pipeline only counts the mask, a row's new positions go before that count. They would
// then overwrite its cache, or be taken for the padding in front of them.
static kiln_status check_counted_row(const kiln_runner *runner, int64_t row, struct kiln_step step)
{
    int64_t held = 0;
    int64_t real = 0;
    for (int64_t at = 0; at < step.start + step.count; at++) {
        const bool is_real = !is_padding(&runner->run_padding, row, at);
        if (is_real && at > step.start && is_padding(&runner->run_padding, row, at - 1)) {
            return KILN_INVALID("row %" PRId64 " is padded on the left, but this pipeline counts "
                                "its mask, so pad it on the right",
                                row);
        }
        held += at < step.start && !is_padding(&runner->held_padding, row, at);
        real += is_real;
    }
    if (kiln_max(real - step.count, 0) < held) {
        return KILN_INVALID("row %" PRId64 " has new padding, but this pipeline counts its mask, "
                            "so only the first run can be padded",
                            row);
    }
    return KILN_OK;
}

static kiln_status read_mask(kiln_runner *runner, size_t number, struct kiln_step step)
{
    struct kiln_runner_port *port = &runner->ports[number];
    const struct kiln_geometry *geometry = &port->geometry;
    const int64_t total = step.start + step.count;
    if (last_extent(geometry) != total) {
        return KILN_INVALID("it covers %" PRId64 " positions, but the caches hold %" PRId64
                            " and the run adds %" PRId64,
                            last_extent(geometry), step.start, step.count);
    }
    const uint64_t batch = kiln_port_axis(&runner->pipeline, kiln_runner_input(runner, number), 0);
    if (geometry->desc.rank > 1 && rows_of(geometry) != kiln_runner_extent(runner, batch) &&
        total > 0) {
        return KILN_INVALID("it has %" PRId64 " rows, but the run has %" PRId64, rows_of(geometry),
                            kiln_runner_extent(runner, batch));
    }
    KILN_TRY(port->given->desc ? KILN_OK
                               : kiln_read_to_host(runner, port->given->tensor, &port->memory));
    const uint8_t *elements = port->given->desc ? port->given->elements : port->memory.host;
    bool *flags = calloc((size_t)geometry->count + 1, sizeof *flags);
    if (!flags) {
        return KILN_NO_MEMORY();
    }
    for (int64_t at = 0; at < geometry->count; at++) {
        const int64_t size = geometry->element_size;
        flags[at] = kiln_load_le(elements + at * size, (int)size) == 0;
    }
    kiln_set_padding(runner, &runner->run_padding,
                     (struct kiln_padding){flags, rows_of(geometry), total, total});
    runner->sent_padding.length = -1;
    const bool is_counted = kiln_runner_input(runner, number)->cache_flags & KILN_COUNTS_MASK;
    for (int64_t row = 0; is_counted && row < rows_of(geometry); row++) {
        KILN_TRY(check_counted_row(runner, row, step));
    }
    return KILN_OK;
}

// A position counts those before it that are not padding. The batch is the axis before the last,
// and a plain list has none.
static kiln_status make_positions(kiln_runner *runner, size_t number, struct kiln_step step)
{
    const struct kiln_runner_port *port = &runner->ports[number];
    KILN_TRY(make_input(runner, number, step.count));
    const kiln_desc *desc = &port->geometry.desc;
    const bool skips = desc->rank > 1 && runner->run_padding.flags;
    for (int64_t row = 0; row < rows_of(&port->geometry); row++) {
        int64_t position = skips ? 0 : step.start;
        for (int64_t at = position; at < step.start + step.count; at++) {
            if (at >= step.start) {
                store(port, row * step.count + at - step.start, position);
            }
            position +=
                !skips || !is_padding(&runner->run_padding, row % desc->shape[desc->rank - 2], at);
        }
    }
    return KILN_OK;
}

kiln_status kiln_defaults_read(kiln_runner *runner, struct kiln_step step)
{
    for (size_t at = 0; runner->state_count > 0 && at < kiln_runner_input_count(runner); at++) {
        if (kiln_runner_input_kind(runner, at) == KILN_INPUT_MASK && runner->ports[at].given) {
            KILN_TRY(kiln_runner_blame(runner, at, read_mask(runner, at, step)));
        }
    }
    return KILN_OK;
}

bool kiln_is_padded_behind(const kiln_runner *runner, struct kiln_step step)
{
    const struct kiln_padding *padding = &runner->run_padding;
    for (int64_t row = 0; padding->flags && row < padding->rows; row++) {
        for (int64_t at = step.start + 1; at < step.start + step.count; at++) {
            if (is_padding(padding, row, at) && !is_padding(padding, row, at - 1)) {
                return true;
            }
        }
    }
    return false;
}

kiln_status kiln_defaults_make(kiln_runner *runner, struct kiln_step step)
{
    for (size_t at = 0; runner->state_count > 0 && at < kiln_runner_input_count(runner); at++) {
        const struct kiln_runner_port *port = &runner->ports[at];
        const kiln_input_kind kind = kiln_runner_input_kind(runner, at);
        const bool is_lacking = !port->given || port->given == &port->made;
        if (kind == KILN_INPUT_MASK && (is_lacking || kiln_runner_takes_any_length(runner))) {
            KILN_TRY(kiln_runner_blame(runner, at, make_mask(runner, at, step)));
        } else if (kind == KILN_INPUT_POSITIONS && is_lacking) {
            KILN_TRY(kiln_runner_blame(runner, at, make_positions(runner, at, step)));
        }
    }
    return KILN_OK;
}
