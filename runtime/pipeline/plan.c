// Places a pipeline's values, and plans its nodes.
//
// A pass from the last node to the first hands each output's place, and each part of a
// concatenation, to the value that belongs there, so that the op which computes it writes it in
// place. A pass forwards then plans the ops, and copies whatever the first pass could not place.
#include "base/array.h"
#include "engines/table.h"
#include "pipeline/pipeline.h"
#include "recipe/arena.h"

struct placing {
    struct kiln_pipeline_call *call;
    struct kiln_planner *planner;
};

typedef struct kiln_pipeline_value value;

static kiln_status add_buffer(const struct placing *it, enum kiln_buffer_role role,
                              const kiln_desc *desc, uint32_t node, value *placed)
{
    struct kiln_buffer buffer = {.role = role, .node = node};
    KILN_TRY(kiln_geometry_from(desc, &buffer.geometry));
    kiln_view_of(&buffer.geometry, &placed->view);
    placed->has_place = true;
    return kiln_recipe_add_buffer(it->planner->recipe, &buffer, &placed->buffer);
}

// `layout` is as a node's record has it. If it is no order of the axes, they are row-major.
static kiln_desc laid_out(const kiln_desc *dense, uint32_t layout)
{
    kiln_desc desc = *dense;
    uint32_t seen = 0;
    int64_t stride = 1;
    for (; layout != 0; layout >>= 4) {
        const uint32_t axis = (layout & 15) - 1;
        if (axis < (uint32_t)desc.rank && !(seen >> axis & 1)) {
            seen |= 1U << axis;
            desc.strides[axis] = stride;
            stride *= desc.shape[axis];
        }
    }
    return seen == (1U << desc.rank) - 1 && stride > 0 ? desc : *dense;
}

static kiln_status ensure_place(const struct placing *it, value *result, uint32_t layout)
{
    if (result->has_place) {
        return KILN_OK;
    }
    const kiln_desc desc = laid_out(&result->view.desc, layout);
    return add_buffer(it, KILN_BUFFER_TEMPORARY, &desc, 0, result);
}

// For the node that was just planned.
static kiln_status list_result(const struct kiln_planner *planner, size_t operand)
{
    struct kiln_recipe *recipe = planner->recipe;
    const struct kiln_call *call = planner->call;
    const struct kiln_result_place result = {
        (uint32_t)recipe->node_count - 1, planner->buffers[operand], planner->offsets[operand],
        call->operands[operand],
        call->input_count > 0 ? call->operands[1].desc.type : KILN_NO_TYPE};
    return kiln_array_append(&recipe->results, &recipe->result_count, &result, sizeof result);
}

static kiln_status add_node(const struct placing *it, struct kiln_call *inner,
                            const value *const *operands, size_t input_count,
                            const struct kiln_node_record *node)
{
    struct kiln_planner *planner = it->planner;
    if (!kiln_planner_take(planner, inner)) {
        return KILN_FAIL(
            KILN_MISSING_KERNEL,
            "%s has no kernel for it on this device; build the pipeline for the device",
            it->call->bundle->name);
    }
    for (size_t at = 0; at <= input_count; at++) {
        planner->buffers[at] = operands[at]->buffer;
        planner->offsets[at] = operands[at]->view.offset;
    }
    KILN_TRY(kiln_plan_node(planner, node->label, node->origin));
    return planner->lists_results ? list_result(planner, 0) : KILN_OK;
}

static bool is_same_place(const value *a, const value *b)
{
    bool same = a->buffer == b->buffer && a->view.offset == b->view.offset;
    for (int32_t axis = 0; axis < a->view.desc.rank; axis++) {
        same = same && (a->view.desc.strides[axis] == b->view.desc.strides[axis] ||
                        a->view.desc.shape[axis] == 1);
    }
    return same;
}

static kiln_status copy_unless_there(const struct placing *it, const value *from, const value *to,
                                     const struct kiln_node_record *node)
{
    struct kiln_call inner;
    if (is_same_place(from, to)) {
        return KILN_OK;
    }
    const kiln_op op = kiln_op_make("copy");
    KILN_TRY(
        kiln_call_read(&inner, &op, (const kiln_desc *[]){&from->view.desc}, 1, &to->view.desc));
    KILN_TRY(kiln_call_resolve(&inner, it->call->bundle));
    return add_node(it, &inner, (const value *[]){to, from}, 1, node);
}

static kiln_status place_constants(const struct placing *it)
{
    const struct kiln_pipeline *pipeline = &it->call->pipeline;
    for (uint32_t at = 0; at < pipeline->record->count[KILN_PART_NODES]; at++) {
        const struct kiln_node_record *node = &pipeline->nodes[at];
        value *constant = kiln_node_result(it->call, node);
        const bool is_needed = kiln_node_is_needed(it->call, node);
        if (node->kind == KILN_NODE_FAULT && is_needed) {
            KILN_TRY(add_buffer(it, KILN_BUFFER_FAULT, &constant->view.desc, 0, constant));
            it->planner->recipe->reports_faults = true;
        }
        if (node->kind != KILN_NODE_CONSTANT || !is_needed) {
            continue;
        }
        const uint64_t bytes = kiln_constant_bytes(it->planner->catalog, pipeline, node);
        KILN_TRY(add_buffer(it, KILN_BUFFER_CONSTANT, &constant->view.desc, at, constant));
        if (it->planner->recipe->buffers[constant->buffer].geometry.layout.bytes != bytes) {
            return KILN_FAIL(KILN_BAD_BUNDLE, "the size of the constant \"%s\" is wrong",
                             node->label);
        }
        it->planner->recipe->has_constants = true;
    }
    return KILN_OK;
}

// Puts a cache at the start of its output, where the concatenation that extends it then finds it.
static kiln_status place_cache(const struct placing *it, const struct kiln_port *port, value *cache)
{
    struct kiln_buffer *buffers = it->planner->recipe->buffers;
    const int32_t axis = kiln_cache_axis(port);
    const kiln_desc *dense = &buffers[port->number].geometry.desc;
    kiln_desc longer = cache->view.desc;
    longer.shape[axis] = dense->shape[axis];
    if (longer.type != dense->type || !kiln_same_shape(&longer, dense)) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "the output for the cache \"%s\" does not extend it",
                         port->name);
    }
    if (kiln_check_capacity(longer.shape[axis], it->call->request->capacity) != KILN_OK) {
        return KILN_INVALID("%s, input \"%s\": %s", it->call->pipeline.record->name,
                            kiln_port_alias(port), kiln_last_error());
    }
    buffers[cache->buffer].is_in_output = true;
    cache->buffer = port->number;
    return kiln_geometry_from(&longer, &buffers[port->number].geometry);
}

static kiln_status add_port(const struct placing *it, enum kiln_buffer_role role,
                            const kiln_desc *desc, uint32_t number)
{
    value unused;
    value *placed = role == KILN_BUFFER_INPUT ? &it->call->values[number] : &unused;
    KILN_TRY(add_buffer(it, role, desc, 0, placed));
    it->planner->recipe->buffers[placed->buffer].value = number;
    return KILN_OK;
}

static kiln_status add_outputs(const struct placing *it, const kiln_desc *const *outputs)
{
    const struct kiln_pipeline *pipeline = &it->call->pipeline;
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_OUTPUT]; at++) {
        const kiln_desc dense = outputs ? (kiln_desc){0} : kiln_pipeline_dense_output(it->call, at);
        KILN_TRY(add_port(it, KILN_BUFFER_OUTPUT, outputs ? outputs[at] : &dense,
                          pipeline->ports[KILN_PORT_OUTPUT][at].number));
    }
    return KILN_OK;
}

// They are the outputs of any segment but the last.
static kiln_status add_kept_values(const struct placing *it)
{
    const struct kiln_pipeline *pipeline = &it->call->pipeline;
    for (uint32_t at = 0; at < pipeline->record->count[KILN_PART_NODES]; at++) {
        const value *result = kiln_node_result(it->call, &pipeline->nodes[at]);
        if (result->is_kept) {
            const kiln_desc desc = laid_out(&result->view.desc, pipeline->nodes[at].layout);
            KILN_TRY(
                add_port(it, KILN_BUFFER_OUTPUT, &desc, (uint32_t)(result - it->call->values)));
        }
    }
    return KILN_OK;
}

// The recipe's first buffers are the outputs', then the inputs', and then the held values'.
static kiln_status place_ports(const struct placing *it, const kiln_desc *const *outputs)
{
    const struct kiln_pipeline *pipeline = &it->call->pipeline;
    const struct kiln_request *request = it->call->request;
    const bool is_last = kiln_segment_is_last(&it->call->segment);
    value *values = it->call->values;
    KILN_TRY(is_last ? add_outputs(it, outputs) : add_kept_values(it));
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_INPUT][at];
        KILN_TRY(add_port(it, KILN_BUFFER_INPUT, request->inputs[at], at));
        if (is_last && request->capacity > 0 && port->input_kind == KILN_INPUT_CACHE) {
            KILN_TRY(place_cache(it, port, &values[at]));
        }
    }
    for (size_t at = 0; request->progress && at < request->progress->held_count; at++) {
        const struct kiln_held_value *held = &request->progress->held[at];
        KILN_TRY(values[held->value].is_needed
                     ? add_port(it, KILN_BUFFER_INPUT, held->desc, held->value)
                     : KILN_OK);
    }
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_PARAM]; at++) {
        KILN_TRY(kiln_recipe_add_param(it->planner->recipe, &it->call->params[at]));
    }
    return place_constants(it);
}

static value output_place(const struct placing *it, uint32_t output)
{
    value place = {.buffer = output, .has_place = true};
    kiln_view_of(&it->planner->recipe->buffers[output].geometry, &place.view);
    return place;
}

static void offer(value *wanting, const value *place)
{
    if (!wanting->has_place) {
        wanting->view = place->view;
        wanting->buffer = place->buffer;
        wanting->has_place = true;
    }
}

// The part of a concatenation that its next input fills. `*start` moves past it.
static kiln_status next_part(const value *whole, const value *input, int64_t along, int64_t *start,
                             value *part)
{
    int32_t axis = 0;
    KILN_TRY(kiln_axis_resolve(along, whole->view.desc.rank, &axis));
    *part = *whole;
    *start += input->view.desc.shape[axis];
    return kiln_view_slice(&part->view, axis, *start - input->view.desc.shape[axis],
                           input->view.desc.shape[axis], 1);
}

static kiln_status place_inputs_of(const struct placing *it, const struct kiln_node_record *node)
{
    struct kiln_node_view view;
    value *result = kiln_node_result(it->call, node);
    if (!result->has_place && strcmp(node->op, "concat") != 0) {
        return KILN_OK; // It has no place to hand on, and takes its input's.
    }
    KILN_TRY(kiln_node_view(it->call, node, &view));
    if (view.rules->apply) {
        value *input = kiln_node_input(it->call, node, view.source);
        value place = *result;
        if (view.rules->undo &&
            view.rules->undo(&place.view, view.options, &input->view.desc) == KILN_OK) {
            offer(input, &place);
        }
        return KILN_OK;
    }
    KILN_TRY(ensure_place(it, result, node->layout));
    // What is written into a cache must not reach the other readers of its parts.
    int64_t start = 0;
    for (uint32_t at = 0; !view.options[KILN_LEAVES_ROOM].flag && at < node->item_count; at++) {
        value *input = kiln_node_input(it->call, node, at);
        value part;
        KILN_TRY(next_part(result, input, view.options->list.items[0], &start, &part));
        offer(input, &part);
    }
    return KILN_OK;
}

// A cache that a runner holds has its room already.
static kiln_status plan_join(const struct placing *it, const struct kiln_node_record *node,
                             const union kiln_option_value *options)
{
    int64_t start = 0;
    for (uint32_t at = 0; at < node->item_count; at++) {
        const value *input = kiln_node_input(it->call, node, at);
        value part;
        KILN_TRY(next_part(kiln_node_result(it->call, node), input,
                           options[KILN_JOINED_AXIS].list.items[0], &start, &part));
        if (options[KILN_LEAVES_ROOM].flag && is_same_place(input, &part)) {
            break;
        }
        KILN_TRY(copy_unless_there(it, input, &part, node));
    }
    return KILN_OK;
}

static kiln_status plan_view(const struct placing *it, const struct kiln_node_record *node)
{
    struct kiln_node_view view;
    KILN_TRY(kiln_node_view(it->call, node, &view));
    if (!view.rules->apply) {
        return plan_join(it, node, view.options);
    }
    const value *input = kiln_node_input(it->call, node, view.source);
    value *result = kiln_node_result(it->call, node);
    value seen = *input;
    if (view.rules->apply(&seen.view, view.options) != KILN_OK) {
        seen = (value){.view.desc = input->view.desc};
        KILN_TRY(kiln_desc_make_dense(&seen.view.desc));
        KILN_TRY(ensure_place(it, &seen, 0));
        KILN_TRY(copy_unless_there(it, input, &seen, node));
        KILN_TRY(view.rules->apply(&seen.view, view.options));
    }
    offer(result, &seen);
    return copy_unless_there(it, &seen, result, node);
}

static kiln_status plan_op(const struct placing *it, const struct kiln_node_record *node)
{
    struct kiln_call inner;
    value *result = kiln_node_result(it->call, node);
    const value *operands[KILN_MAX_OPERANDS] = {result};
    for (uint32_t at = kiln_node_extra_outputs(it->call, node) + 1; at-- > 0;) {
        KILN_TRY(ensure_place(it, result + at, node[at].layout));
    }
    KILN_TRY(kiln_node_call(it->call, node, &result->view.desc, &inner));
    for (uint32_t at = 0; at < inner.input_count; at++) {
        operands[at + 1] = kiln_node_operand(it->call, node, at);
    }
    KILN_TRY(add_node(it, &inner, operands, inner.input_count, node));
    for (size_t at = node->item_count; it->planner->lists_results && at < inner.input_count; at++) {
        KILN_TRY(list_result(it->planner, at + 1));
    }
    return KILN_OK;
}

static kiln_status plan_nodes(const struct placing *it)
{
    const struct kiln_pipeline *pipeline = &it->call->pipeline;
    const uint32_t count = pipeline->record->count[KILN_PART_NODES];
    for (uint32_t at = count; at-- > 0;) {
        const struct kiln_node_record *node = &pipeline->nodes[at];
        if (node->kind == KILN_NODE_VIEW && kiln_node_is_needed(it->call, node)) {
            KILN_TRY(place_inputs_of(it, node));
        }
    }
    for (uint32_t at = 0; at < count; at++) {
        const struct kiln_node_record *node = &pipeline->nodes[at];
        if (node->kind > KILN_NODE_VIEW || !kiln_node_is_needed(it->call, node)) {
            continue;
        }
        const kiln_status status = (node->kind == KILN_NODE_VIEW ? plan_view : plan_op)(it, node);
        if (status != KILN_OK) {
            return kiln_pipeline_blame(it->call, node, status);
        }
    }
    return KILN_OK;
}

kiln_status kiln_pipeline_plan(struct kiln_pipeline_call *call, const kiln_desc *const *outputs,
                               size_t output_count, struct kiln_planner *planner)
{
    struct kiln_lookup lookups[KILN_LOOKUPS] = {0};
    struct kiln_planner recalling = *planner;
    recalling.lookups = lookups;
    const struct placing it = {call, &recalling};
    const struct kiln_port *ports = call->pipeline.ports[KILN_PORT_OUTPUT];
    struct kiln_recipe *recipe = planner->recipe;
    recipe->pipeline = call->pipeline.record;
    recipe->name = kiln_pipeline_title(call->pipeline.record);
    KILN_TRY(outputs ? kiln_pipeline_check_outputs(call, outputs, output_count)
                     : kiln_pipeline_check_count(&call->pipeline, KILN_PORT_OUTPUT, output_count));
    KILN_TRY(place_ports(&it, outputs));
    for (uint32_t at = 0; at < recipe->output_count; at++) {
        const value place = output_place(&it, at);
        offer(&call->values[recipe->buffers[at].value], &place);
    }
    KILN_TRY(plan_nodes(&it));
    for (uint32_t at = 0; at < recipe->output_count; at++) {
        const value place = output_place(&it, at);
        const struct kiln_node_record copy = {
            .label = kiln_segment_is_last(&call->segment)
                         ? ports[at].name
                         : kiln_segment_label(&call->pipeline, &call->segment),
            .origin = ""};
        KILN_TRY(copy_unless_there(&it, &call->values[recipe->buffers[at].value], &place, &copy));
    }
    if (call->request->is_for_any_length || call->request->progress) {
        recipe->sizes = call->sizes;
        recipe->segment = call->segment;
        call->sizes = NULL;
        call->segment.reads = NULL;
    }
    return kiln_recipe_pack(recipe);
}
