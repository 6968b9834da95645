// Chooses what a pipeline computes next, when some of its sizes come from the device.
//
// It works back from the outputs. If they need no size that is still unknown, this segment is the
// last. Otherwise it computes only what the next loop takes, or what the next sizes are read from,
// and keeps those of its values that later segments may want.
#include "base/array.h"
#include "pipeline/pipeline.h"

#include <stdlib.h>

// What the outputs and the checks depend on. It numbers the values first, and then the sizes.
struct demand {
    struct kiln_pipeline_call *call;
    bool is_sure; // Otherwise it takes in every input of a pick whose index is unknown.
    bool *is_wanted;
    uint32_t *pending;
    size_t pending_count;
};

static const struct kiln_node_record *node_of(const struct kiln_pipeline_call *call, uint64_t value)
{
    return &call->pipeline.nodes[value - call->pipeline.port_count[KILN_PORT_INPUT]];
}

static void want(struct demand *demand, uint64_t number)
{
    if (!demand->is_wanted[number]) {
        demand->is_wanted[number] = true;
        demand->pending[demand->pending_count++] = (uint32_t)number;
    }
}

static void want_size(struct demand *demand, uint64_t row)
{
    if (demand->call->is_unknown[row]) {
        want(demand, kiln_value_count(&demand->call->pipeline) + row);
    }
}

// Whether all of the node's sizes are known. It wants the others, unless `demand` is null.
static bool has_sizes(const struct kiln_pipeline_call *call, const struct kiln_node_record *node,
                      struct demand *demand)
{
    const struct kiln_attribute_record *first = call->pipeline.attributes + node->first_attribute;
    bool has = true;
    for (const struct kiln_attribute_record *it = first; it < first + node->attribute_count; it++) {
        for (uint32_t at = 0; at < kiln_attribute_size_count(it); at++) {
            const uint64_t row = call->pipeline.items[it->first_item + at].value;
            has = has && !call->is_unknown[row];
            if (demand) {
                want_size(demand, row);
            }
        }
    }
    return has;
}

static bool picks(const struct kiln_node_record *node)
{
    return node->kind == KILN_NODE_VIEW && strcmp(node->op, "pick") == 0;
}

// The range of the inputs that a node reads, once it has its sizes. A bad index fails later.
static void find_inputs(const struct kiln_pipeline_call *call, const struct kiln_node_record *node,
                        uint32_t *first, uint32_t *end)
{
    struct kiln_node_view view;
    *first = 0;
    *end = picks(node) ? 0 : node->item_count;
    if (picks(node) && kiln_node_view(call, node, &view) == KILN_OK) {
        *first = view.source;
        *end = view.source + 1;
    }
}

static bool can_start(const struct kiln_pipeline_call *call, const struct kiln_node_record *node)
{
    uint32_t at = 0;
    uint32_t end = 0;
    if (!has_sizes(call, node, NULL)) {
        return false;
    }
    find_inputs(call, node, &at, &end);
    while (at < end && kiln_node_input(call, node, at)->is_ready) {
        at++;
    }
    return at == end;
}

static void find_ready(const struct kiln_pipeline_call *call)
{
    for (uint32_t at = 0; at < kiln_value_count(&call->pipeline); at++) {
        call->values[at].is_ready =
            kiln_is_at_hand(call, at) ||
            (node_of(call, at)->kind < KILN_NODE_LOOP && can_start(call, node_of(call, at)));
    }
}

// A later segment takes any other view again, at no cost.
static bool takes_memory(const struct kiln_node_record *node)
{
    return node->kind < KILN_NODE_VIEW || node->kind == KILN_NODE_EXTRA_OUTPUT ||
           (node->kind == KILN_NODE_VIEW && strcmp(node->op, "concat") == 0);
}

static void follow_value(struct demand *demand, uint32_t number)
{
    const struct kiln_pipeline_call *call = demand->call;
    struct kiln_pipeline_value *value = &call->values[number];
    if (kiln_is_at_hand(call, number)) {
        return;
    }
    const struct kiln_node_record *node = node_of(call, number);
    value->is_kept = value->is_kept || (value->is_needed && takes_memory(node));
    uint32_t at = 0;
    uint32_t end = picks(node) && demand->is_sure ? 0 : node->item_count;
    if (has_sizes(call, node, demand)) {
        find_inputs(call, node, &at, &end);
    }
    for (; at < end && !value->is_kept; at++) {
        want(demand, kiln_node_input_number(&call->pipeline, node, at));
    }
}

static kiln_status follow_size(struct demand *demand, uint32_t row)
{
    const struct kiln_pipeline_call *call = demand->call;
    const struct kiln_size_record *size = &call->pipeline.sizes[row];
    if (size->kind == KILN_SIZE_READ || size->kind == KILN_SIZE_EXTENT) {
        want(demand, size->left);
        return KILN_OK;
    }
    const bool is_gated = size->kind == KILN_SIZE_GATE && call->is_unknown[size->left];
    const uint64_t right =
        size->kind == KILN_SIZE_CHECK || (is_gated && demand->is_sure) ? size->left : size->right;
    want_size(demand, size->left);
    want_size(demand, right);
    // With both of its operands it is unknown only if it failed, and that matters now.
    int64_t result = 0;
    return call->is_unknown[size->left] || call->is_unknown[right] || !demand->is_sure
               ? KILN_OK
               : kiln_size_compute(size->kind, call->sizes[size->left], call->sizes[right],
                                   &result);
}

static kiln_status find_wanted(struct demand *demand)
{
    const struct kiln_pipeline *pipeline = &demand->call->pipeline;
    const uint32_t values = kiln_value_count(pipeline);
    const uint32_t rows = pipeline->record->count[KILN_PART_SIZES];
    memset(demand->is_wanted, 0, ((size_t)values + rows) * sizeof *demand->is_wanted);
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_OUTPUT]; at++) {
        want(demand, pipeline->ports[KILN_PORT_OUTPUT][at].number);
    }
    for (uint32_t row = 0; row < rows; row++) {
        if (pipeline->sizes[row].kind == KILN_SIZE_CHECK) {
            want_size(demand, row);
        }
    }
    while (demand->pending_count > 0) {
        const uint32_t number = demand->pending[--demand->pending_count];
        if (number < values) {
            follow_value(demand, number);
        } else {
            KILN_TRY(follow_size(demand, number - values));
        }
    }
    return KILN_OK;
}

static void aim_at(const struct kiln_pipeline_call *call, uint64_t value)
{
    call->values[value].is_needed = call->values[value].is_kept = !kiln_is_at_hand(call, value);
}

// A loop goes first, since it may not wait at all. Otherwise one wait reads all that it can.
static kiln_status choose_ending(const struct demand *demand)
{
    struct kiln_pipeline_call *call = demand->call;
    const struct kiln_pipeline *pipeline = &call->pipeline;
    struct kiln_segment *segment = &call->segment;
    const uint32_t values = kiln_value_count(pipeline);
    for (uint32_t at = pipeline->port_count[KILN_PORT_INPUT]; at < values && !segment->loop; at++) {
        const struct kiln_node_record *node = node_of(call, at);
        if (demand->is_wanted[at] && node->kind == KILN_NODE_LOOP && can_start(call, node)) {
            segment->loop = node;
        }
    }
    for (uint32_t at = 0; segment->loop && at < segment->loop->item_count; at++) {
        aim_at(call, kiln_node_input_number(pipeline, segment->loop, at));
    }
    for (uint32_t row = 0; !segment->loop && row < pipeline->record->count[KILN_PART_SIZES];
         row++) {
        const struct kiln_size_record *size = &pipeline->sizes[row];
        if (demand->is_wanted[values + row] && size->kind == KILN_SIZE_READ &&
            call->values[size->left].is_ready) {
            aim_at(call, size->left);
            KILN_TRY(kiln_array_append(&segment->reads, &segment->read_count, &row, sizeof row));
        }
    }
    return KILN_OK;
}

static bool is_finishable(const struct kiln_pipeline_call *call)
{
    const struct kiln_pipeline *pipeline = &call->pipeline;
    bool is = true;
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_OUTPUT]; at++) {
        is = is && call->values[pipeline->ports[KILN_PORT_OUTPUT][at].number].is_ready;
    }
    for (uint32_t row = 0; row < pipeline->record->count[KILN_PART_SIZES]; row++) {
        is = is && !(pipeline->sizes[row].kind == KILN_SIZE_CHECK && call->is_unknown[row]);
    }
    return is;
}

static kiln_status choose(struct demand *demand)
{
    struct kiln_pipeline_call *call = demand->call;
    KILN_TRY(find_wanted(demand));
    KILN_TRY(choose_ending(demand));
    if (kiln_segment_is_last(&call->segment)) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "a size depends on itself");
    }
    if (!call->request->progress) {
        return KILN_FAIL(KILN_UNSUPPORTED, "\"%s\" %s, so no single plan can run it; use a runner",
                         kiln_segment_label(&call->pipeline, &call->segment),
                         call->segment.loop ? "is a loop" : "reads a size from the device");
    }
    KILN_TRY(kiln_pipeline_spread_need(call));
    demand->is_sure = false;
    return find_wanted(demand);
}

kiln_status kiln_pipeline_choose_segment(struct kiln_pipeline_call *call)
{
    const struct kiln_pipeline *pipeline = &call->pipeline;
    if (call->is_unknown) {
        find_ready(call);
    }
    if (!call->is_unknown || is_finishable(call)) {
        for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_OUTPUT]; at++) {
            call->values[pipeline->ports[KILN_PORT_OUTPUT][at].number].is_needed = true;
        }
        return kiln_pipeline_spread_need(call);
    }
    const size_t count =
        (size_t)kiln_value_count(pipeline) + pipeline->record->count[KILN_PART_SIZES];
    struct demand demand = {.call = call,
                            .is_sure = true,
                            .is_wanted = calloc(count, sizeof *demand.is_wanted),
                            .pending = calloc(count, sizeof *demand.pending)};
    const kiln_status status =
        demand.is_wanted && demand.pending ? choose(&demand) : KILN_NO_MEMORY();
    free(demand.is_wanted);
    free(demand.pending);
    return status;
}
