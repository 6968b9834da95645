// A runner's run, and its outputs.
#include "plan/trace.h"
#include "runner/segments.h"

static bool has_same_state(const struct kiln_port *a, const struct kiln_port *b)
{
    return a->input_kind == b->input_kind && a->growing_axes == b->growing_axes &&
           (a->input_kind < KILN_INPUT_RECURRENT || a->number == b->number);
}

// Bundles may hold several things of one name, and a plan is for the first that takes the inputs.
// The runner put those in its own pipeline's order.
static kiln_status check_same_ports(const kiln_runner *runner, const kiln_plan *plan)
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
    const size_t inputs = kiln_runner_input_count(runner);
    for (size_t at = 0; at < inputs + kiln_runner_output_count(runner); at++) {
        if (strcmp(kiln_port_alias(&ours[at]), kiln_port_alias(&theirs[at])) != 0) {
            return KILN_INVALID("%s: these inputs select another pipeline of that name, which has "
                                "\"%s\" in place of \"%s\"",
                                name, kiln_port_alias(&theirs[at]), kiln_port_alias(&ours[at]));
        }
        if (at < inputs && !runner->ignores_state && !has_same_state(&ours[at], &theirs[at])) {
            return KILN_INVALID("%s: these inputs select another pipeline of that name, whose "
                                "state differs at \"%s\"",
                                name, kiln_port_alias(&ours[at]));
        }
    }
    return KILN_OK;
}

static kiln_status place_inputs(kiln_runner *runner, bool is_piece)
{
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        const kiln_tensor *narrowed = is_piece ? runner->ports[at].piece.view : NULL;
        if (narrowed && runner->descs[at] == &narrowed->geometry.desc) {
            runner->tensors[at] = runner->ports[at].piece.view;
        } else if (!runner->ports[at].state) {
            KILN_TRY(kiln_runner_place_input(runner, at, &runner->tensors[at]));
        }
    }
    return KILN_OK;
}

// A recipe's first buffers are its outputs.
static kiln_status place_outputs(kiln_runner *runner, const kiln_plan *plan, bool is_piece)
{
    const size_t first = kiln_runner_input_count(runner);
    for (size_t at = 0; at < kiln_runner_output_count(runner); at++) {
        struct kiln_runner_port *port = &runner->ports[first + at];
        const bool is_joined =
            is_piece && runner->pipeline.ports[KILN_PORT_OUTPUT][at].growing_axes;
        struct kiln_port_memory *memory = is_joined ? &port->piece : &port->memory;
        const struct kiln_geometry *geometry = &plan->recipe.buffers[at].geometry;
        KILN_TRY(port->state ? kiln_state_place_output(runner, port->state, geometry, &memory->view)
                             : kiln_fit_port(runner, memory, geometry));
        runner->tensors[first + at] = memory->view;
    }
    return KILN_OK;
}

kiln_status kiln_runner_step(kiln_runner *runner, const kiln_op *op, struct kiln_step step,
                             bool is_piece)
{
    const size_t inputs = kiln_runner_input_count(runner);
    const size_t outputs = kiln_runner_output_count(runner);
    struct kiln_request request = kiln_request_of(runner->descs, inputs, NULL, outputs);
    kiln_plan *plan = NULL;
    request.op = *op;
    request.capacity = runner->capacity;
    request.is_for_any_length = kiln_runner_takes_any_length(runner);
    KILN_TRY(request.is_for_any_length ? kiln_caches_show_full(runner, step.count) : KILN_OK);
    KILN_TRY(kiln_defaults_make(runner, step));
    KILN_TRY(kiln_plan_cache_serve(runner->plans, &request, &plan));
    KILN_TRY(check_same_ports(runner, plan));
    KILN_TRY(request.is_for_any_length ? kiln_caches_set_lengths(runner, plan, step) : KILN_OK);
    KILN_TRY(place_inputs(runner, is_piece));
    KILN_TRY(place_outputs(runner, plan, is_piece));
    runner->last_plan = plan;
    plan->draws = runner->draws;
    return kiln_plan_run_multi(plan, runner->queue, runner->tensors, inputs,
                               runner->tensors + inputs, outputs);
}

// A null op repeats the last run, whose outputs have their places.
static kiln_status run_segments(kiln_runner *runner, const kiln_op *op)
{
    runner->trips = 0;
    KILN_TRY(kiln_segments_advance(runner->segments, op, &runner->last_plan));
    KILN_TRY(op ? place_outputs(runner, runner->last_plan, false) : KILN_OK);
    return kiln_segments_run(runner->segments, runner->last_plan,
                             runner->tensors + kiln_runner_input_count(runner));
}

static kiln_status step_in_segments(kiln_runner *runner, const kiln_op *op, struct kiln_step step)
{
    KILN_TRY(kiln_defaults_make(runner, step));
    KILN_TRY(place_inputs(runner, false));
    KILN_TRY(kiln_segments_begin(runner->segments, op));
    return kiln_segments_blame(runner->segments, run_segments(runner, op));
}

static kiln_status run(kiln_runner *runner, const kiln_op *op)
{
    KILN_TRY(kiln_states_begin(runner));
    const struct kiln_step whole = {
        kiln_states_start(runner),
        runner->growth == KILN_NO_GROWTH ? 0 : kiln_runner_extent(runner, runner->growth)};
    if (whole.count < 0) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "no input gives the count of new positions");
    }
    KILN_TRY(kiln_defaults_read(runner, whole));
    KILN_TRY(kiln_runner_takes_any_length(runner) ? kiln_caches_grow(runner, whole.count)
                                                  : KILN_OK);
    KILN_TRY(runner->segments ? step_in_segments(runner, op, whole)
             : kiln_runner_takes_pieces(runner, whole)
                 ? kiln_runner_step_in_pieces(runner, op, whole)
                 : kiln_runner_step(runner, op, whole, false));
    runner->draws.runs++;
    return kiln_states_commit(runner);
}

kiln_status kiln_runner_run_with(kiln_runner *runner, const kiln_input *inputs, size_t input_count,
                                 const kiln_attr *sizes, size_t size_count,
                                 const kiln_param *params, size_t param_count)
{
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    kiln_op op = kiln_op_make(runner->pipeline.record->name);
    op.attrs = sizes;
    op.attr_count = size_count;
    op.params = params;
    op.param_count = param_count;
    kiln_status status = kiln_runner_take_inputs(runner, inputs, input_count);
    status = status == KILN_OK ? run(runner, &op) : status;
    runner->has_outputs = status == KILN_OK;
    runner->last_plan = status == KILN_OK ? runner->last_plan : NULL;
    return status;
}

kiln_status kiln_runner_run(kiln_runner *runner, const kiln_input *inputs, size_t input_count)
{
    return kiln_runner_run_with(runner, inputs, input_count, NULL, 0, NULL, 0);
}

static kiln_status trace_segments(kiln_runner *runner, kiln_trace **trace)
{
    KILN_TRY(kiln_trace_create(runner->last_plan, &runner->trace));
    const kiln_status status = run_segments(runner, NULL);
    if (status == KILN_OK) {
        *trace = runner->trace;
    } else {
        kiln_trace_destroy(runner->trace);
        runner->last_plan = NULL;
    }
    runner->trace = NULL;
    return status;
}

// A run reads no state that it writes, so repeating it changes nothing.
kiln_status kiln_runner_trace(kiln_runner *runner, kiln_trace **trace)
{
    KILN_BEGIN_CREATE(trace);
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    if (!runner->last_plan) {
        return KILN_FAIL(KILN_INVALID_STATE,
                         "%s has no run to trace: its last failed, or its state has changed since",
                         runner->pipeline.record->name);
    }
    KILN_TRY(kiln_queue_finish(runner->queue)); // Or earlier bad data would mark the state.
    if (runner->segments) {
        return trace_segments(runner, trace);
    }
    const size_t inputs = kiln_runner_input_count(runner);
    return kiln_plan_trace(runner->last_plan, runner->queue, runner->tensors, inputs,
                           runner->tensors + inputs, kiln_runner_output_count(runner), trace);
}

static kiln_status find_output(kiln_runner *runner, const char *name,
                               struct kiln_port_memory **memory)
{
    size_t number = 0;
    KILN_TRY(kiln_check_handle(runner, KILN_KIND_RUNNER));
    struct kiln_runner_port *outputs = runner->ports + kiln_runner_input_count(runner);
    while (outputs[number].state && number + 1 < kiln_runner_output_count(runner)) {
        number++;
    }
    KILN_TRY(name ? kiln_runner_find_port(runner, KILN_PORT_OUTPUT, name, 0, &number) : KILN_OK);
    if (!runner->has_outputs) {
        return KILN_FAIL(KILN_INVALID_STATE,
                         "%s has no outputs: it has not run, or its last run failed",
                         runner->pipeline.record->name);
    }
    struct kiln_state *state = outputs[number].state;
    if (!state || !kiln_runner_takes_any_length(runner)) {
        *memory = &outputs[number].memory;
        return KILN_OK;
    }
    // The port's own view has the whole capacity.
    *memory = &outputs[number].piece;
    return kiln_fit_view(outputs[number].memory.view, &state->next.desc, &(*memory)->view);
}

kiln_status kiln_runner_get_tensor(kiln_runner *runner, const char *name, kiln_tensor **tensor)
{
    struct kiln_port_memory *memory = NULL;
    KILN_BEGIN_CREATE(tensor);
    KILN_TRY(find_output(runner, name, &memory));
    *tensor = memory->view;
    return KILN_OK;
}

kiln_status kiln_runner_read(kiln_runner *runner, const char *name, kiln_output *output,
                             size_t output_size)
{
    struct kiln_port_memory *memory = NULL;
    KILN_TRY(find_output(runner, name, &memory));
    return kiln_give_output(runner, memory, output, output_size);
}
