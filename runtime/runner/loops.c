// Runs a loop's body once for each trip. The body is a pipeline: its first inputs are carried, and
// its first outputs replace them. Its other outputs are stacked.
#include "base/hash.h"
#include "runner/segments.h"

#include <inttypes.h>

// A loop that never waits could fill the memory with the commands that it queues.
enum { MOST_DEPTH = 32, MOST_TRIPS_QUEUED = 4096 };

struct loop {
    struct kiln_segments *outer;
    struct kiln_segments *body;
    const struct kiln_node_record *node;
    const int64_t *sizes; // The outer pipeline's.
    uint32_t first_result;
    int64_t trips;
    int64_t carried;
    int64_t goes_on;
};

static int64_t size_of(const struct loop *loop, const struct kiln_node_record *node,
                       uint32_t attribute, uint32_t item)
{
    return loop->sizes[kiln_node_size_row(&loop->outer->pipeline, node, attribute, item)];
}

static bool fits_body(const struct loop *loop)
{
    const struct kiln_pipeline *outer = &loop->outer->pipeline;
    const struct kiln_pipeline *body = &loop->body->pipeline;
    const uint32_t *ports = body->port_count;
    uint32_t results = 0;
    while (loop->first_result + results < kiln_value_count(outer) &&
           loop->node[1 + results].kind == KILN_NODE_LOOP_RESULT) {
        results++;
    }
    return ports[KILN_PORT_INPUT] == loop->node->item_count && results > 0 &&
           ports[KILN_PORT_OUTPUT] == results &&
           ports[KILN_PORT_PARAM] == outer->port_count[KILN_PORT_PARAM] + 1 && loop->carried >= 0 &&
           loop->carried <= kiln_min(results, ports[KILN_PORT_INPUT]) &&
           loop->goes_on < body->record->count[KILN_PART_SIZES];
}

static kiln_status open_body(struct loop *loop)
{
    struct kiln_segments *outer = loop->outer;
    const struct kiln_node_record *node = loop->node;
    const struct kiln_pipeline_record *record =
        kiln_catalog_pipeline(&outer->runner->loaded->bundle->catalog, node->op);
    struct kiln_segments **body = &outer->bodies[loop->first_result - 1];
    if (record && outer->depth < MOST_DEPTH &&
        kiln_node_size_count(&loop->outer->pipeline, node, KILN_LOOP_COUNTS) ==
            KILN_LOOP_COUNT_ITEMS) {
        KILN_TRY(*body ? KILN_OK
                       : kiln_segments_create(outer->runner, record, outer->depth + 1, body));
        loop->body = *body;
        loop->trips = size_of(loop, node, KILN_LOOP_COUNTS, KILN_LOOP_TRIPS);
        loop->carried = size_of(loop, node, KILN_LOOP_COUNTS, KILN_LOOP_CARRIED);
        loop->goes_on = size_of(loop, node, KILN_LOOP_COUNTS, KILN_LOOP_GOES_ON);
    }
    return loop->body && fits_body(loop)
               ? KILN_OK
               : KILN_FAIL(KILN_BAD_BUNDLE, "the body of the loop \"%s\" is missing or damaged",
                           node->label);
}

// The trip is the body's last parameter. It is its last size too, if a shape depends on it.
static void set_trip(const struct loop *loop, int64_t trip)
{
    struct kiln_segments *body = loop->body;
    const uint32_t *ports = body->pipeline.port_count;
    for (uint32_t at = 0; at < ports[KILN_PORT_SIZE]; at++) {
        const bool is_outer =
            at < kiln_node_size_count(&loop->outer->pipeline, loop->node, KILN_LOOP_SIZES);
        body->sizes[at] =
            kiln_attr_int(body->pipeline.ports[KILN_PORT_SIZE][at].name,
                          is_outer ? size_of(loop, loop->node, KILN_LOOP_SIZES, at) : trip);
    }
    const uint32_t last = ports[KILN_PORT_PARAM] - 1;
    const struct kiln_port *params = body->pipeline.ports[KILN_PORT_PARAM];
    for (uint32_t at = 0; at < last; at++) {
        body->params[at] = loop->outer->params[at];
        if (params[at].has_default & KILN_IS_DRAWN) {
            const uint64_t words[] = {body->params[at].bits, (uint64_t)trip};
            body->params[at].bits = kiln_checksum(words, sizeof words);
        }
    }
    body->params[last] = (struct kiln_param_value){
        .name = params[last].name, .type = KILN_I64, .is_set = true, .bits = (uint64_t)trip};
}

static kiln_status copy_bytes(const struct loop *loop, const kiln_tensor *from,
                              const kiln_tensor *to, uint64_t offset, uint64_t bytes)
{
    return bytes == 0 ? KILN_OK
                      : CL_CHECKED(EnqueueCopyBuffer, loop->outer->runner->queue->handle,
                                   from->memory->handle, to->memory->handle, 0, (size_t)offset,
                                   (size_t)bytes, 0, NULL, NULL);
}

// A loop that may stop early does not know its count, so its stack doubles.
static kiln_status make_room(const struct loop *loop, struct kiln_port_memory *stack,
                             uint64_t row_bytes, int64_t trip)
{
    const kiln_runner *runner = loop->outer->runner;
    const uint64_t used = row_bytes * (uint64_t)trip;
    if (stack->storage && stack->storage->geometry.layout.bytes >= used + row_bytes) {
        return KILN_OK;
    }
    const uint64_t most = runner->context->device.info.max_tensor_bytes / kiln_max(row_bytes, 1);
    const int64_t wanted = loop->goes_on < 0 ? loop->trips : kiln_min(2 * trip + 1, loop->trips);
    kiln_tensor *old = stack->storage;
    stack->storage = NULL;
    kiln_tensor_drop(&stack->view);
    kiln_status status =
        kiln_fit_storage(runner, &stack->storage,
                         row_bytes * (uint64_t)kiln_max(kiln_min(wanted, (int64_t)most), trip + 1));
    status = status == KILN_OK && old ? copy_bytes(loop, old, stack->storage, 0, used) : status;
    kiln_tensor_drop(&old);
    return status;
}

static kiln_status take_output(const struct loop *loop, uint32_t number, int64_t trip)
{
    struct kiln_port_memory *written = &loop->body->outputs[number];
    struct kiln_port_memory *result = &loop->outer->memories[loop->first_result + number];
    if (number < loop->carried) {
        const struct kiln_port_memory spare = *result;
        *result = *written;
        *written = spare;
        loop->body->tensors[number] = result->view;
        return KILN_OK;
    }
    const uint64_t bytes = written->view->geometry.layout.bytes;
    KILN_TRY(make_room(loop, result, bytes, trip));
    return copy_bytes(loop, written->view, result->storage, bytes * (uint64_t)trip, bytes);
}

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
static kiln_status run_trip(const struct loop *loop, int64_t trip, bool *goes_on)
{
    struct kiln_segments *body = loop->body;
    kiln_plan *plan = NULL;
    set_trip(loop, trip);
    KILN_TRY(kiln_segments_advance(body, NULL, &plan));
    const struct kiln_recipe *recipe = &plan->recipe;
    kiln_tensor **outputs = body->operands + recipe->input_count;
    for (uint32_t at = 0; at < recipe->output_count; at++) {
        const struct kiln_geometry *geometry = &recipe->buffers[at].geometry;
        const kiln_tensor *earlier =
            trip > 0 && at >= loop->carried ? body->outputs[at].view : NULL;
        if (earlier && !kiln_geometry_same_places(&earlier->geometry, geometry)) {
            return KILN_INVALID("%s: shapes %s and %s cannot be stacked",
                                kiln_pipeline_title(recipe->pipeline),
                                KILN_SHAPE(earlier->geometry.desc), KILN_SHAPE(geometry->desc));
        }
        KILN_TRY(kiln_fit_port(body->runner, &body->outputs[at], geometry));
        outputs[at] = body->outputs[at].view;
    }
    KILN_TRY(kiln_segments_run(body, plan, outputs));
    for (uint32_t at = 0; at < recipe->output_count; at++) {
        KILN_TRY(take_output(loop, at, trip));
    }
    *goes_on = loop->goes_on < 0 || recipe->sizes[loop->goes_on] != 0;
    return KILN_OK;
}

// With no trips, the result's record gives the extents.
static kiln_status hold_stack(const struct loop *loop, uint32_t number, int64_t trips)
{
    const struct kiln_node_record *node = &loop->node[1 + number];
    struct kiln_port_memory *stack = &loop->outer->memories[loop->first_result + number];
    kiln_desc desc = kiln_desc_make((kiln_type)node->type, 0, NULL);
    desc.rank = (int32_t)kiln_node_size_count(&loop->outer->pipeline, node, 0);
    if (trips > 0) {
        desc = loop->body->outputs[number].view->geometry.desc;
    }
    if (desc.rank >= KILN_MAX_RANK) {
        return KILN_INVALID("a stack would have more than %d axes", KILN_MAX_RANK);
    }
    for (uint32_t axis = (uint32_t)desc.rank++; axis > 0; axis--) {
        desc.shape[axis] = trips > 0 ? desc.shape[axis - 1] : size_of(loop, node, 0, axis - 1);
    }
    desc.shape[0] = trips;
    struct kiln_geometry geometry;
    KILN_TRY(kiln_geometry_from(&desc, &geometry));
    KILN_TRY(kiln_fit_port(loop->outer->runner, stack, &geometry));
    return kiln_segments_hold(loop->outer, loop->first_result + number, stack->view);
}

// A count that is sure to pass the limit is refused at once.
static kiln_status count_trip(const struct loop *loop, int64_t trip)
{
    kiln_runner *runner = loop->outer->runner;
    const int64_t ahead = loop->goes_on < 0 ? loop->trips - trip : 1;
    if (ahead > runner->max_trips - runner->trips++) {
        return KILN_INVALID("%s, node \"%s\": the run's loops would take more than %" PRId64
                            " trips; if they do end, raise the runner's max_trips",
                            runner->pipeline.record->name, loop->node->label, runner->max_trips);
    }
    return runner->trips % MOST_TRIPS_QUEUED ? KILN_OK : kiln_queue_finish(runner->queue);
}

// NOLINTNEXTLINE(misc-no-recursion): loops nest only so deep.
kiln_status kiln_loop_run(struct kiln_segments *outer, const kiln_plan *plan)
{
    const struct kiln_pipeline *pipeline = &outer->pipeline;
    const struct kiln_node_record *node = plan->recipe.segment.loop;
    struct loop loop = {.outer = outer,
                        .node = node,
                        .sizes = plan->recipe.sizes,
                        .first_result = pipeline->port_count[KILN_PORT_INPUT] +
                                        (uint32_t)(node - pipeline->nodes) + 1};
    KILN_TRY(open_body(&loop));
    for (uint32_t at = 0; at < node->item_count; at++) {
        loop.body->tensors[at] = outer->tensors[kiln_node_input_number(pipeline, node, at)];
    }
    int64_t trip = 0;
    for (bool goes_on = true; goes_on && trip < loop.trips; trip++) {
        KILN_TRY(count_trip(&loop, trip));
        const kiln_status status = kiln_segments_blame(loop.body, run_trip(&loop, trip, &goes_on));
        if (status != KILN_OK && status != KILN_BAD_DATA) {
            return KILN_FAIL(status, "%s; in trip %" PRId64 " of \"%s\"", kiln_last_error(), trip,
                             node->label);
        }
        KILN_TRY(status);
    }
    for (uint32_t at = 0; at < loop.body->pipeline.port_count[KILN_PORT_OUTPUT]; at++) {
        KILN_TRY(at < loop.carried
                     ? kiln_segments_hold(outer, loop.first_result + at, loop.body->tensors[at])
                     : hold_stack(&loop, at, trip));
    }
    return KILN_OK;
}
