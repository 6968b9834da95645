// Lets one plan serve every length of the caches, as gen/lua/pipeline/lengths.lua describes.
#include "pipeline/pipeline.h"
#include "runner/runner.h"

#include <inttypes.h>

kiln_status kiln_caches_grow(kiln_runner *runner, int64_t count)
{
    KILN_EACH_STATE (state, runner) {
        if (kiln_is_cache(state)) {
            int64_t *length = &state->next.desc.shape[kiln_cache_axis(state->port)];
            *length += count;
            KILN_TRY(kiln_runner_blame(runner, state->input,
                                       kiln_check_capacity(*length, runner->capacity)));
        }
    }
    return KILN_OK;
}

kiln_status kiln_caches_show_full(kiln_runner *runner, int64_t count)
{
    KILN_EACH_STATE (state, runner) {
        if (kiln_is_cache(state)) {
            kiln_tensor **view = &runner->ports[state->input].memory.view;
            kiln_desc full = state->old.desc;
            full.shape[kiln_cache_axis(state->port)] = runner->capacity - count;
            KILN_TRY(kiln_fit_view(*state->old.slot, &full, view));
            runner->tensors[state->input] = *view;
            runner->descs[state->input] = &(*view)->geometry.desc;
        }
    }
    return KILN_OK;
}

// The row of sizes for the input's length, and that length as the step finds it. False if the input
// has none.
static bool find_length(const kiln_runner *runner, size_t input, struct kiln_step step,
                        uint64_t *row, int64_t *length)
{
    const struct kiln_port *port = kiln_runner_input(runner, input);
    if (port->input_kind == KILN_INPUT_MASK) {
        *row = kiln_port_axis(&runner->pipeline, port, port->item_count - 1);
        *length = step.start + step.count;
    } else if (port->input_kind == KILN_INPUT_CACHE) {
        const int32_t axis = kiln_cache_axis(port);
        *row = kiln_port_axis(&runner->pipeline, port, (uint32_t)axis);
        *length = runner->ports[input].state->old.desc.shape[axis] + step.start -
                  kiln_states_start(runner);
    }
    return port->input_kind == KILN_INPUT_MASK || port->input_kind == KILN_INPUT_CACHE;
}

kiln_status kiln_caches_set_lengths(kiln_runner *runner, kiln_plan *plan, struct kiln_step step)
{
    int64_t *sizes = plan->recipe.sizes;
    uint64_t row = 0;
    int64_t length = 0;
    if (plan->recipe.pipeline != runner->pipeline.record) {
        return KILN_INVALID("%s: these inputs select another pipeline of that name",
                            runner->pipeline.record->name);
    }
    for (size_t at = kiln_runner_input_count(runner); at-- > 0;) {
        if (find_length(runner, at, step, &row, &length)) {
            sizes[row] = length;
        }
    }
    for (size_t at = 0; at < kiln_runner_input_count(runner); at++) {
        if (find_length(runner, at, step, &row, &length) && sizes[row] != length) {
            return kiln_runner_blame(
                runner, at,
                KILN_INVALID("it has %" PRId64 " positions, but %s is %" PRId64, length,
                             runner->pipeline.sizes[row].name, sizes[row]));
        }
    }
    return kiln_pipeline_update_sizes(&runner->pipeline, &plan->recipe);
}
