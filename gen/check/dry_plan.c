#include "check/dry_plan.h"

#include "pipeline/pipeline.h"
#include "support/memory.h"

#include <stdlib.h>

// It changes how work is split, but not whether a fast strategy fits.
enum { COMPUTE_UNITS = 16 };

struct dry_call {
    const struct dry_plan *plan;
    struct kiln_pipeline pipeline;
    struct kiln_request request;
    struct kiln_progress progress;
    kiln_desc *values;
    const kiln_desc *inputs[KILN_MAX_PORTS];
    kiln_desc outputs[KILN_MAX_PORTS];
    kiln_attr sizes[KILN_MAX_PORTS];
};

// Close it even if it fails.
static kiln_status open_call(const struct dry_plan *plan, const struct kiln_pipeline_record *record,
                             struct dry_call **opened)
{
    struct dry_call *it = *opened = allocate_zeroed(1, sizeof *it);
    it->plan = plan;
    KILN_TRY(kiln_pipeline_open(&plan->bundle->catalog, record, &it->pipeline));
    const uint32_t *ports = it->pipeline.port_count;
    const size_t values = (size_t)kiln_value_count(&it->pipeline) + 1;
    it->values = allocate_zeroed(values, sizeof *it->values);
    it->progress.pipeline = record;
    it->progress.held = allocate_zeroed(values, sizeof *it->progress.held);
    it->progress.reads =
        allocate_zeroed((size_t)record->count[KILN_PART_SIZES] + 1, sizeof *it->progress.reads);
    for (uint32_t at = 0; at < ports[KILN_PORT_INPUT]; at++) {
        it->inputs[at] = &it->values[at];
    }
    it->request =
        kiln_request_of(it->inputs, ports[KILN_PORT_INPUT], NULL, ports[KILN_PORT_OUTPUT]);
    it->request.op = kiln_op_make(record->name);
    it->request.op.attrs = it->sizes;
    it->request.progress = &it->progress;
    return KILN_OK;
}

static void close_call(struct dry_call *it)
{
    free(it->values);
    free(it->progress.held);
    free(it->progress.reads);
    free(it);
}

static void hold(struct dry_call *it, uint32_t value, const kiln_desc *desc)
{
    it->values[value] = *desc;
    it->progress.held[it->progress.held_count++] =
        (struct kiln_held_value){value, &it->values[value]};
}

static kiln_status plan_segments(struct dry_call *it);

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
static kiln_status take_trip(struct dry_call *it, const struct kiln_pipeline_call *call,
                             const struct kiln_recipe *recipe, struct dry_call *body)
{
    const struct kiln_node_record *loop = recipe->segment.loop;
    const uint32_t *ports = body->pipeline.port_count;
    for (uint32_t at = 0; at < loop->item_count; at++) {
        body->values[at] = kiln_node_input(call, loop, at)->view.desc;
    }
    for (uint32_t at = 0; at < ports[KILN_PORT_SIZE]; at++) {
        const bool is_outer = at < kiln_node_size_count(&it->pipeline, loop, KILN_LOOP_SIZES);
        body->sizes[body->request.op.attr_count++] = kiln_attr_int(
            body->pipeline.ports[KILN_PORT_SIZE][at].name,
            is_outer ? recipe->sizes[kiln_node_size_row(&it->pipeline, loop, KILN_LOOP_SIZES, at)]
                     : 0);
    }
    KILN_TRY(plan_segments(body));
    const int64_t carried =
        recipe->sizes[kiln_node_size_row(&it->pipeline, loop, KILN_LOOP_COUNTS, KILN_LOOP_CARRIED)];
    for (uint32_t at = 0; at < ports[KILN_PORT_OUTPUT]; at++) {
        const kiln_desc *output = &body->outputs[at];
        int64_t stacked[KILN_MAX_RANK + 1] = {it->plan->read_size};
        memcpy(stacked + 1, output->shape, sizeof output->shape);
        const kiln_desc stack = kiln_desc_make(output->type, output->rank + 1, stacked);
        hold(it, (uint32_t)(kiln_node_result(call, loop + 1 + at) - call->values),
             at < carried ? output : &stack);
    }
    return KILN_OK;
}

// Does what a runner would between two segments.
// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
static kiln_status end_segment(struct dry_call *it, const struct kiln_pipeline_call *call,
                               const struct kiln_recipe *recipe)
{
    const struct kiln_segment *segment = &recipe->segment;
    for (size_t at = 0; at < recipe->output_count; at++) {
        if (kiln_segment_is_last(segment)) {
            it->outputs[at] = recipe->buffers[at].geometry.desc;
        } else {
            hold(it, recipe->buffers[at].value, &recipe->buffers[at].geometry.desc);
        }
    }
    for (size_t at = 0; at < segment->read_count; at++) {
        it->progress.reads[it->progress.read_count++] =
            (struct kiln_read_size){segment->reads[at], it->plan->read_size};
    }
    if (!segment->loop) {
        return KILN_OK;
    }
    struct dry_call *body = NULL;
    kiln_status status = open_call(
        it->plan, kiln_catalog_pipeline(&it->plan->bundle->catalog, segment->loop->op), &body);
    status = status == KILN_OK ? take_trip(it, call, recipe, body) : status;
    close_call(body);
    return status;
}

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
static kiln_status plan_segments(struct dry_call *it)
{
    const kiln_bundle *bundle = it->plan->bundle;
    const struct kiln_target_list targets = {{it->plan->target}, 1};
    kiln_status status = KILN_OK;
    for (bool goes_on = true; goes_on && status == KILN_OK;) {
        struct kiln_pipeline_call call;
        struct kiln_recipe recipe = {0};
        struct kiln_planner planner = {.catalog = &bundle->catalog,
                                       .targets = &targets,
                                       .compute_units = COMPUTE_UNITS,
                                       .max_elements = KILN_MAX_LAUNCH,
                                       .recipe = &recipe};
        status = kiln_pipeline_try(&call, bundle, it->pipeline.record, &it->request);
        if (status == KILN_OK) {
            status = kiln_pipeline_plan(&call, NULL, it->request.output_count, &planner);
        }
        if (status == KILN_OK) {
            it->plan->look(it->plan->user, &recipe);
            status = end_segment(it, &call, &recipe);
        }
        goes_on = !kiln_segment_is_last(&recipe.segment);
        kiln_recipe_free(&recipe);
        kiln_pipeline_call_free(&call);
    }
    return status;
}

// The extent of the first of the probe's axes that has this size.
static int64_t extent_of(const struct dry_call *it, uint64_t row, int64_t otherwise)
{
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &it->pipeline.ports[KILN_PORT_INPUT][at];
        const kiln_desc *desc = &it->values[at];
        for (uint32_t axis = 0; desc->rank > 0 && axis < port->item_count; axis++) {
            if (kiln_port_axis(&it->pipeline, port, axis) == row) {
                return desc->shape[(uint32_t)desc->rank - port->item_count + axis];
            }
        }
    }
    const struct kiln_size_record *size = &it->pipeline.sizes[row];
    return size->kind == KILN_SIZE_NUMBER ? (int64_t)size->left : otherwise;
}

static kiln_desc desc_of_state(const struct dry_call *it, const struct kiln_port *port)
{
    int64_t shape[KILN_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis < port->item_count; axis++) {
        const bool is_cache = port->input_kind == KILN_INPUT_CACHE;
        const int64_t otherwise = port->input_kind == KILN_INPUT_MASK
                                      ? extent_of(it, port->number, 1)
                                      : !(is_cache && kiln_cache_axis(port) == (int32_t)axis);
        shape[axis] = extent_of(it, kiln_port_axis(&it->pipeline, port, axis), otherwise);
    }
    return kiln_desc_make((kiln_type)port->type, (int32_t)port->item_count, shape);
}

static void take_probe(struct dry_call *it, const struct kiln_probe *probe)
{
    const struct kiln_port *ports = it->pipeline.ports[KILN_PORT_INPUT];
    uint32_t input = 0;
    for (const struct kiln_probe_record *row = probe->rows; row < probe->rows + probe->row_count;
         row++) {
        if (row->role == KILN_PORT_SIZE) {
            it->sizes[it->request.op.attr_count++] = kiln_probe_size(row);
        } else if (row->role == KILN_PORT_INPUT) {
            while (strcmp(kiln_port_alias(&ports[input]), row->name) != 0) {
                input++;
            }
            it->values[input++] = kiln_probe_input(row);
        }
    }
    for (uint32_t at = 0; at < it->pipeline.port_count[KILN_PORT_INPUT]; at++) {
        if (it->values[at].type == KILN_NO_TYPE) {
            it->values[at] = desc_of_state(it, &ports[at]);
        }
    }
}

kiln_status dry_plan_probe(const struct dry_plan *plan, const struct kiln_probe *probe)
{
    struct dry_call *call = NULL;
    kiln_status status = open_call(plan, probe->pipeline, &call);
    if (status == KILN_OK) {
        take_probe(call, probe);
        status = plan_segments(call);
    }
    close_call(call);
    return status;
}
