// The inputs that a runner holds between runs.
#include "runner/runner.h"

#include <inttypes.h>
#include <stdlib.h>

kiln_status kiln_states_create(kiln_runner *runner)
{
    const size_t inputs = kiln_runner_input_count(runner);
    size_t count = 0;
    for (size_t at = 0; at < inputs; at++) {
        count += kiln_runner_input_kind(runner, at) >= KILN_INPUT_KEPT;
    }
    runner->states = calloc(count + 1, sizeof *runner->states);
    if (!runner->states) {
        return KILN_NO_MEMORY();
    }
    for (size_t at = 0; at < inputs; at++) {
        const kiln_input_kind kind = kiln_runner_input_kind(runner, at);
        if (kind >= KILN_INPUT_KEPT) {
            struct kiln_state *state = &runner->states[runner->state_count++];
            state->port = kiln_runner_input(runner, at);
            state->input = at;
            runner->ports[at].state = state;
            runner->ports[kind == KILN_INPUT_KEPT ? at : inputs + state->port->number].state =
                state;
        }
    }
    return KILN_OK;
}

void kiln_set_padding(kiln_runner *runner, struct kiln_padding *padding, struct kiln_padding value)
{
    bool *old = padding->flags;
    *padding = value;
    if (old != runner->held_padding.flags && old != runner->safe_padding.flags &&
        old != runner->run_padding.flags) {
        free(old);
    }
}

void kiln_states_free(kiln_runner *runner)
{
    KILN_EACH_STATE (state, runner) {
        for (size_t at = 0; at < KILN_STATE_SLOTS; at++) {
            kiln_tensor_drop(&state->slots[at]);
        }
        kiln_port_memory_free(&state->shown);
    }
    free(runner->states);
    kiln_set_padding(runner, &runner->held_padding, (struct kiln_padding){0});
    kiln_set_padding(runner, &runner->safe_padding, (struct kiln_padding){0});
    kiln_set_padding(runner, &runner->run_padding, (struct kiln_padding){0});
    kiln_report_release(runner->unconfirmed);
}

static int64_t length_of(const struct kiln_state *cache, const struct kiln_state_value *value)
{
    return value->slot ? value->desc.shape[kiln_cache_axis(cache->port)] : 0;
}

static const struct kiln_state *first_cache(const kiln_runner *runner)
{
    KILN_EACH_STATE (state, runner) {
        if (kiln_is_cache(state)) {
            return state;
        }
    }
    return NULL;
}

static void forget_report(kiln_runner *runner)
{
    kiln_report_release(runner->unconfirmed);
    runner->unconfirmed = NULL;
}

// Once a wait or an event has closed their report, it confirms the latest runs, or undoes them if
// they met bad data. It fails with that, unless the caller has been told.
static kiln_status settle(kiln_runner *runner)
{
    if (!runner->unconfirmed || !runner->unconfirmed->read) {
        return KILN_OK;
    }
    const bool was_told = runner->unconfirmed->is_told;
    const kiln_status status = kiln_report_check(runner->context, runner->unconfirmed);
    forget_report(runner);
    if (status == KILN_OK) {
        return KILN_OK;
    }
    runner->last_plan = NULL;
    kiln_set_padding(runner, &runner->held_padding, runner->safe_padding);
    KILN_EACH_STATE (state, runner) {
        state->held = state->safe;
        if (state->held.slot) {
            kiln_tensor_set_report(*state->held.slot, NULL);
        }
    }
    return was_told ? KILN_OK : status;
}

// For a change that no later report may undo.
static kiln_status confirm(kiln_runner *runner)
{
    KILN_TRY(runner->unconfirmed ? kiln_faults_close(runner->queue, NULL) : KILN_OK);
    return settle(runner);
}

static kiln_tensor **free_slot(const kiln_runner *runner, struct kiln_state *state)
{
    kiln_tensor **slot = state->slots;
    while (slot == state->held.slot || slot == state->old.slot ||
           (runner->unconfirmed && slot == state->safe.slot)) {
        slot++;
    }
    return slot;
}

static kiln_status fill_with_zeros(const kiln_runner *runner, const kiln_tensor *storage)
{
    const size_t bytes = (size_t)storage->geometry.layout.bytes;
    const uint8_t zero = 0;
    return bytes == 0 ? KILN_OK
                      : CL_CHECKED(EnqueueFillBuffer, runner->queue->handle,
                                   storage->memory->handle, &zero, 1, 0, bytes, 0, NULL, NULL);
}

// Gives the state's `old` value a free slot and this shape, as the view of its input. A cache gets
// the room and the strides of its capacity.
static kiln_status make_room(kiln_runner *runner, struct kiln_state *state, const int64_t *shape)
{
    const struct kiln_port *port = state->port;
    kiln_desc desc = kiln_desc_make((kiln_type)port->type, (int32_t)port->item_count, shape);
    kiln_desc full = desc;
    struct kiln_geometry room;
    if (kiln_is_cache(state)) {
        KILN_TRY(kiln_check_capacity(shape[kiln_cache_axis(port)], runner->capacity));
        full.shape[kiln_cache_axis(port)] = runner->capacity;
    }
    KILN_TRY(kiln_geometry_from(&full, &room));
    desc.strided = kiln_is_cache(state);
    memcpy(desc.strides, room.layout.strides, sizeof desc.strides);
    state->old.slot = NULL;
    kiln_tensor **slot = free_slot(runner, state);
    const bool is_new = !*slot || (*slot)->geometry.layout.bytes < room.layout.bytes;
    KILN_TRY(kiln_fit_storage(runner, slot, room.layout.bytes));
    // The short rows of a padded batch leave some positions unwritten.
    KILN_TRY(is_new && kiln_is_cache(state) ? fill_with_zeros(runner, *slot) : KILN_OK);
    kiln_tensor_set_report(*slot, NULL);
    state->old = (struct kiln_state_value){slot, desc};
    return KILN_OK;
}

// Makes the input that was taken the `old` value.
static kiln_status copy_given(kiln_runner *runner, struct kiln_state *state)
{
    struct kiln_runner_port *port = &runner->ports[state->input];
    const kiln_op copy = kiln_op_make("copy");
    kiln_tensor *from = NULL;
    kiln_tensor *to = NULL;
    KILN_TRY(port->given->desc ? KILN_OK
                               : kiln_tensor_check_data(port->given->tensor, runner->queue));
    KILN_TRY(make_room(runner, state, port->geometry.desc.shape));
    KILN_TRY(kiln_fit_view(*state->old.slot, &state->old.desc, &to));
    kiln_status status;
    if (port->given->desc && kiln_geometry_is_dense(&to->geometry)) {
        status = kiln_tensor_upload(to, runner->queue, port->given->elements);
    } else {
        status = kiln_runner_place_input(runner, state->input, &from);
        status = status == KILN_OK ? kiln_run(runner->queue, &copy, &from, 1, to) : status;
    }
    kiln_tensor_drop(&to);
    kiln_port_memory_free(&port->memory);
    return status;
}

static bool grows_along(const struct kiln_state *state, uint32_t axis)
{
    return state->port->growing_axes >> axis & 1;
}

static int64_t wanted_extent(const kiln_runner *runner, const struct kiln_state *state,
                             uint32_t axis)
{
    return kiln_runner_extent(runner, kiln_port_axis(&runner->pipeline, state->port, axis));
}

static const char *axis_name(const kiln_runner *runner, const struct kiln_state *state,
                             uint32_t axis)
{
    return runner->pipeline.sizes[kiln_port_axis(&runner->pipeline, state->port, axis)].name;
}

// Makes the `old` value zeros.
static kiln_status make_zeros(kiln_runner *runner, struct kiln_state *state, const int64_t *shape)
{
    KILN_TRY(make_room(runner, state, shape));
    return kiln_is_cache(state) ? KILN_OK : fill_with_zeros(runner, *state->old.slot);
}

static kiln_status start(kiln_runner *runner, struct kiln_state *state)
{
    int64_t shape[KILN_MAX_RANK] = {0};
    if (state->port->input_kind == KILN_INPUT_KEPT) {
        return KILN_INVALID("it is missing; the runner keeps it once it is given or written");
    }
    for (uint32_t axis = 0; axis < state->port->item_count; axis++) {
        shape[axis] = grows_along(state, axis) ? 0 : wanted_extent(runner, state, axis);
        if (shape[axis] < 0) {
            return KILN_INVALID("no plain input has its extent %s; give it to the first run, or "
                                "rename that extent, as kiln-onnx does with --dim",
                                axis_name(runner, state, axis));
        }
    }
    return make_zeros(runner, state, shape);
}

// What a caller sees before the start: 0 for each free extent, and a kept input empty.
static kiln_status make_blank(kiln_runner *runner, struct kiln_state *state)
{
    int64_t shape[KILN_MAX_RANK] = {0};
    for (uint32_t axis = state->port->input_kind == KILN_INPUT_KEPT; axis < state->port->item_count;
         axis++) {
        const struct kiln_size_record *size =
            &runner->pipeline.sizes[kiln_port_axis(&runner->pipeline, state->port, axis)];
        shape[axis] = size->kind == KILN_SIZE_NUMBER ? (int64_t)size->left : 0;
    }
    return make_zeros(runner, state, shape);
}

// A plan would refuse it too, but would not say what to do.
static kiln_status check_held(const kiln_runner *runner, const struct kiln_state *state)
{
    for (uint32_t axis = 0; axis < state->port->item_count; axis++) {
        const int64_t extent = wanted_extent(runner, state, axis);
        if (extent >= 0 && extent != state->held.desc.shape[axis]) {
            return KILN_INVALID(
                "the runner holds it with the shape %s, but this run has %s = %" PRId64
                "; reset the runner first",
                KILN_SHAPE(state->held.desc), axis_name(runner, state, axis), extent);
        }
    }
    return KILN_OK;
}

static kiln_status begin(kiln_runner *runner, struct kiln_state *state)
{
    struct kiln_runner_port *port = &runner->ports[state->input];
    state->old = state->held;
    KILN_TRY(port->given        ? copy_given(runner, state)
             : state->held.slot ? check_held(runner, state)
                                : start(runner, state));
    state->next = state->old;
    if (kiln_is_cache(state) && kiln_runner_takes_any_length(runner)) {
        return KILN_OK;
    }
    KILN_TRY(kiln_fit_view(*state->old.slot, &state->old.desc, &port->memory.view));
    runner->tensors[state->input] = port->memory.view;
    runner->descs[state->input] = &state->old.desc;
    return KILN_OK;
}

kiln_status kiln_states_begin(kiln_runner *runner)
{
    KILN_TRY(settle(runner));
    kiln_set_padding(runner, &runner->run_padding, runner->held_padding);
    KILN_EACH_STATE (state, runner) {
        KILN_TRY(kiln_runner_blame(runner, state->input, begin(runner, state)));
        if (kiln_is_cache(state)) {
            const int64_t kept =
                runner->ports[state->input].given ? 0 : length_of(state, &state->held);
            runner->run_padding.length = kiln_min(runner->run_padding.length, kept);
        }
    }
    return KILN_OK;
}

int64_t kiln_states_start(const kiln_runner *runner)
{
    const struct kiln_state *cache = first_cache(runner);
    return cache ? length_of(cache, &cache->old) : 0;
}

kiln_status kiln_state_place_output(kiln_runner *runner, struct kiln_state *state,
                                    const struct kiln_geometry *geometry, kiln_tensor **view)
{
    if (!kiln_runner_takes_any_length(runner)) {
        state->next.desc = geometry->desc;
    }
    if (!kiln_is_cache(state)) {
        state->next.slot = free_slot(runner, state);
        KILN_TRY(kiln_fit_storage(runner, state->next.slot, geometry->layout.bytes));
    }
    return kiln_fit_view(*state->next.slot, &geometry->desc, view);
}

kiln_status kiln_states_commit(kiln_runner *runner)
{
    if (runner->state_count == 0) {
        return KILN_OK;
    }
    struct kiln_report *report = runner->tensors[kiln_runner_input_count(runner)]->memory->report;
    const bool is_new = report != runner->unconfirmed;
    if (is_new && runner->unconfirmed) {
        // Another thread's wait has closed it since the run began.
        const kiln_status status = kiln_report_check(runner->context, runner->unconfirmed);
        KILN_TRY(settle(runner));
        KILN_TRY(status);
    }
    if (is_new && report) {
        kiln_retain(report);
        runner->unconfirmed = report;
        kiln_set_padding(runner, &runner->safe_padding, runner->held_padding);
    }
    kiln_set_padding(runner, &runner->held_padding, runner->run_padding);
    KILN_EACH_STATE (state, runner) {
        state->safe = is_new ? state->held : state->safe;
        state->held = state->next;
    }
    return KILN_OK;
}

kiln_status kiln_runner_get_length(kiln_runner *runner, int64_t *length)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_pointer(length, "the result pointer"));
    KILN_TRY(settle(runner));
    const struct kiln_state *cache = first_cache(runner);
    *length = cache ? length_of(cache, &cache->held) : 0;
    return KILN_OK;
}

kiln_status kiln_runner_reset(kiln_runner *runner)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    forget_report(runner);
    runner->last_plan = NULL;
    KILN_EACH_STATE (state, runner) {
        state->held.slot = NULL;
    }
    return KILN_OK;
}

static kiln_status check_rewind(const kiln_runner *runner, const struct kiln_state *state,
                                int64_t length, int64_t present)
{
    const bool changes =
        state->port->input_kind == KILN_INPUT_RECURRENT &&
        runner->pipeline.ports[KILN_PORT_OUTPUT][state->port->number].number != state->input;
    if (changes && length != present) {
        return KILN_INVALID(
            "a recurrent state cannot be rewound; read it, and write it back later");
    }
    if (kiln_is_cache(state) && length_of(state, &state->held) != present) {
        return KILN_INVALID("it has %" PRId64 " positions and the first cache %" PRId64
                            ", so they cannot be rewound together",
                            length_of(state, &state->held), present);
    }
    return KILN_OK;
}

kiln_status kiln_runner_rewind(kiln_runner *runner, int64_t length)
{
    int64_t present = 0;
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(confirm(runner));
    KILN_TRY(kiln_runner_get_length(runner, &present));
    if (!first_cache(runner)) {
        return KILN_INVALID("%s has no cache to rewind", runner->pipeline.record->name);
    }
    if (length < 0 || length > present) {
        return KILN_INVALID("%s cannot be rewound to %" PRId64 " positions; it has %" PRId64,
                            runner->pipeline.record->name, length, present);
    }
    KILN_EACH_STATE (state, runner) {
        KILN_TRY(
            kiln_runner_blame(runner, state->input, check_rewind(runner, state, length, present)));
    }
    runner->last_plan = NULL;
    KILN_EACH_STATE (state, runner) {
        if (kiln_is_cache(state)) {
            state->held.desc.shape[kiln_cache_axis(state->port)] = length;
            state->held.slot = length > 0 ? state->held.slot : NULL;
        }
    }
    return KILN_OK;
}

static kiln_status find_state(kiln_runner *runner, const char *name, struct kiln_state **state)
{
    size_t number = 0;
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    KILN_TRY(kiln_check_pointer(name, "the state's name"));
    KILN_TRY(kiln_runner_find_port(runner, KILN_PORT_INPUT, name, 0, &number));
    *state = runner->ports[number].state;
    return *state ? confirm(runner)
                  : kiln_runner_blame(runner, number, KILN_INVALID("it is no state"));
}

static kiln_status show(kiln_runner *runner, const char *name, struct kiln_port_memory **shown)
{
    struct kiln_state *state = NULL;
    KILN_TRY(find_state(runner, name, &state));
    state->old = state->held;
    KILN_TRY(state->held.slot ? KILN_OK : make_blank(runner, state));
    *shown = &state->shown;
    return kiln_fit_view(*state->old.slot, &state->old.desc, &state->shown.view);
}

kiln_status kiln_runner_get_state(kiln_runner *runner, const char *name, kiln_tensor **tensor)
{
    struct kiln_port_memory *shown = NULL;
    KILN_BEGIN_CREATE(tensor);
    KILN_TRY(show(runner, name, &shown));
    *tensor = shown->view;
    return KILN_OK;
}

kiln_status kiln_runner_read_state(kiln_runner *runner, const char *name, kiln_output *output,
                                   size_t output_size)
{
    struct kiln_port_memory *shown = NULL;
    KILN_TRY(show(runner, name, &shown));
    return kiln_give_output(runner, shown, output, output_size);
}

// Gives the state's `old` value a copy of it.
static kiln_status stage(kiln_runner *runner, const kiln_input *value)
{
    struct kiln_state *state = NULL;
    KILN_TRY(find_state(runner, value->name, &state));
    KILN_TRY(kiln_runner_take_input(runner, value, state->input));
    state->old.slot = NULL;
    return runner->ports[state->input].geometry.count == 0
               ? KILN_OK
               : kiln_runner_blame(runner, state->input, copy_given(runner, state));
}

static void keep_staged(kiln_runner *runner, struct kiln_state *state)
{
    state->held = state->old;
    runner->held_padding.length = kiln_is_cache(state) ? 0 : runner->held_padding.length;
    kiln_tensor_drop(&state->shown.view);
    for (size_t at = 0; at < KILN_STATE_SLOTS; at++) {
        if (&state->slots[at] != state->held.slot) {
            kiln_tensor_drop(&state->slots[at]);
        }
    }
}

kiln_status kiln_runner_write_state(kiln_runner *runner, const kiln_input *values, size_t count)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    runner->last_plan = NULL;
    KILN_EACH_STATE (state, runner) {
        runner->ports[state->input].given = NULL;
    }
    for (size_t at = 0; at < count; at++) {
        KILN_TRY(kiln_check_pointer(values, "the list of values"));
        KILN_TRY(stage(runner, &values[at]));
    }
    KILN_EACH_STATE (state, runner) {
        if (runner->ports[state->input].given) {
            keep_staged(runner, state);
        }
    }
    return KILN_OK;
}
