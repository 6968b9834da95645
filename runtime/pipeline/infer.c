// Finds the shape of each of a pipeline's values.
#include "pipeline/pipeline.h"
#include "shape/overlap.h"

#include <stdlib.h>

// Its op gives it its batch. Until then `first` is null, and it has none.
static kiln_status infer_extra_output(const struct kiln_pipeline_call *call,
                                      const struct kiln_node_record *node, const kiln_desc *first,
                                      kiln_desc *result)
{
    struct kiln_node_op op;
    KILN_TRY(kiln_node_op(call, node, &op));
    const kiln_attr *extents = &op.attrs[1];
    const bool is_whole =
        op.op.attr_count == 2 && op.attrs->kind == KILN_ATTR_NUMBER &&
        extents->kind == KILN_ATTR_INTS &&
        op.attrs->as.number.as.u <= (first ? (uint64_t)first->rank : KILN_MAX_RANK);
    const size_t batch = is_whole && first ? (size_t)first->rank - op.attrs->as.number.as.u : 0;
    if (!is_whole || batch + extents->count > KILN_MAX_RANK) {
        return KILN_INVALID("a result would have more than %d axes", KILN_MAX_RANK);
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a node and its input always exist.
    *result = kiln_desc_make((kiln_type)node->type, (int32_t)(batch + extents->count), NULL);
    for (size_t axis = 0; axis < (size_t)result->rank; axis++) {
        result->shape[axis] = axis < batch ? first->shape[axis] : extents->as.ints[axis - batch];
    }
    return KILN_OK;
}

static kiln_status infer_op(const struct kiln_pipeline_call *call,
                            const struct kiln_node_record *node, kiln_desc *result)
{
    struct kiln_call inner;
    for (uint32_t at = kiln_node_extra_outputs(call, node); at > 0; at--) {
        KILN_TRY(infer_extra_output(call, node + at, NULL,
                                    &kiln_node_result(call, node + at)->view.desc));
    }
    KILN_TRY(kiln_node_call(call, node, NULL, &inner));
    *result = inner.operands[0].desc;
    return KILN_OK;
}

static kiln_status infer_constant(const struct kiln_pipeline_call *call,
                                  const struct kiln_node_record *node, kiln_desc *result)
{
    const struct kiln_attribute_record *shape =
        node->attribute_count == 1 ? &call->pipeline.attributes[node->first_attribute] : NULL;
    if (!shape || shape->kind != KILN_ATTRIBUTE_SIZES || shape->item_count > KILN_MAX_RANK) {
        return KILN_FAIL(KILN_BAD_BUNDLE, "the constant has no shape");
    }
    result->size = sizeof *result;
    result->type = (kiln_type)node->type;
    for (result->rank = 0; result->rank < (int32_t)shape->item_count; result->rank++) {
        result->shape[result->rank] = call->lists[shape->first_item + (uint32_t)result->rank];
    }
    return KILN_OK;
}

static bool has_same_codes(const kiln_desc *a, const kiln_desc *b)
{
    return a->type == b->type && (!kiln_type_is_quantised(a->type) ||
                                  (a->step == b->step && a->zero_point == b->zero_point));
}

static kiln_status infer_join(const struct kiln_pipeline_call *call,
                              const struct kiln_node_record *node, int64_t along, kiln_desc *result)
{
    const kiln_desc *first = &kiln_node_input(call, node, 0)->view.desc;
    int32_t joined = 0;
    KILN_TRY(kiln_axis_resolve(along, first->rank, &joined));
    for (uint32_t at = 1; at < node->item_count; at++) {
        const kiln_desc *next = &kiln_node_input(call, node, at)->view.desc;
        if (!has_same_codes(first, next) || next->rank != first->rank) {
            return KILN_INVALID("%s %s and %s %s differ in type, quantisation or rank",
                                kiln_type_name(first->type), KILN_SHAPE(*first),
                                kiln_type_name(next->type), KILN_SHAPE(*next));
        }
        for (int32_t axis = 0; axis < first->rank; axis++) {
            if (axis != joined && next->shape[axis] != first->shape[axis]) {
                return KILN_INVALID("shapes %s and %s differ on axis %d", KILN_SHAPE(*first),
                                    KILN_SHAPE(*next), axis);
            }
        }
        // Past 2^60 a size overflows anyway, and is reported as such.
        result->shape[joined] =
            kiln_min(result->shape[joined] + next->shape[joined], INT64_C(1) << 60);
    }
    return KILN_OK;
}

static kiln_status infer_view(const struct kiln_pipeline_call *call,
                              const struct kiln_node_record *node, struct kiln_view *view)
{
    struct kiln_node_view made;
    KILN_TRY(kiln_node_view(call, node, &made));
    *view = kiln_node_input(call, node, made.source)->view;
    KILN_TRY(kiln_desc_make_dense(&view->desc));
    return made.rules->apply ? made.rules->apply(view, made.options)
                             : infer_join(call, node, made.options->list.items[0], &view->desc);
}

static kiln_status infer_result(const struct kiln_pipeline_call *call,
                                const struct kiln_node_record *node, struct kiln_view *view)
{
    kiln_desc *result = &view->desc;
    switch (node->kind) {
    case KILN_NODE_VIEW:
        return infer_view(call, node, view);
    case KILN_NODE_EXTRA_OUTPUT:
        return infer_extra_output(call, node, &kiln_node_input(call, node, 0)->view.desc, result);
    case KILN_NODE_CONSTANT:
        return infer_constant(call, node, result);
    case KILN_NODE_FAULT:
        *result =
            kiln_desc_make(KILN_I64, 1, (int64_t[]){sizeof(struct kiln_fault) / sizeof(int64_t)});
        return KILN_OK;
    default:
        return infer_op(call, node, result);
    }
}

static kiln_status infer_node(const struct kiln_pipeline_call *call,
                              const struct kiln_node_record *node)
{
    struct kiln_view *view = &kiln_node_result(call, node)->view;
    KILN_TRY(infer_result(call, node, view));
    if (node->step_bits != 0 && node->kind != KILN_NODE_VIEW) {
        memcpy(&view->desc.step, &node->step_bits, sizeof view->desc.step);
        view->desc.zero_point = (int32_t)node->zero_point;
    }
    view->offset = 0;
    return kiln_desc_make_dense(&view->desc);
}

// Passes a node's need on to what it reads. An op needs its extra outputs too.
static kiln_status pass_on_need(const struct kiln_pipeline_call *call,
                                const struct kiln_node_record *node)
{
    if (node->kind == KILN_NODE_VIEW && node->item_count > 1) {
        struct kiln_node_view view;
        KILN_TRY(kiln_node_view(call, node, &view));
        if (view.rules->picks) {
            kiln_node_input(call, node, view.source)->is_needed = true;
            return KILN_OK;
        }
    }
    const uint32_t extras = node->kind < KILN_NODE_VIEW ? kiln_node_extra_outputs(call, node) : 0;
    for (uint32_t at = 0; at < node->item_count + extras; at++) {
        kiln_node_operand(call, node, at)->is_needed = true;
    }
    return KILN_OK;
}

kiln_status kiln_pipeline_spread_need(struct kiln_pipeline_call *call)
{
    for (uint32_t at = call->pipeline.record->count[KILN_PART_NODES]; at-- > 0;) {
        call->failed = &call->pipeline.nodes[at];
        KILN_TRY(kiln_node_is_needed(call, call->failed) ? pass_on_need(call, call->failed)
                                                         : KILN_OK);
    }
    call->failed = NULL;
    return KILN_OK;
}

static kiln_status check_needed_nodes(const struct kiln_pipeline_call *call)
{
    for (uint32_t at = 0; at < call->pipeline.record->count[KILN_PART_SIZES]; at++) {
        const struct kiln_size_record *size = &call->pipeline.sizes[at];
        if (size->kind == KILN_SIZE_NODE_CHECK && call->values[size->right].is_needed &&
            call->sizes[size->left] < 0) {
            return KILN_INVALID("%s", size->name);
        }
    }
    return KILN_OK;
}

static kiln_status infer_nodes(struct kiln_pipeline_call *call)
{
    const struct kiln_pipeline *pipeline = &call->pipeline;
    KILN_TRY(kiln_pipeline_choose_segment(call));
    KILN_TRY(pipeline->has_branches ? check_needed_nodes(call) : KILN_OK);
    for (uint32_t at = 0; at < pipeline->record->count[KILN_PART_NODES]; at++) {
        call->failed = &pipeline->nodes[at];
        KILN_TRY(kiln_node_is_needed(call, call->failed) ? infer_node(call, call->failed)
                                                         : KILN_OK);
    }
    call->failed = NULL;
    return KILN_OK;
}

kiln_status kiln_pipeline_read_params(const struct kiln_pipeline *pipeline, const kiln_op *op,
                                      struct kiln_param_value *params)
{
    const uint32_t count = pipeline->port_count[KILN_PORT_PARAM];
    for (uint32_t at = 0; at < count; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_PARAM][at];
        params[at] = (struct kiln_param_value){.name = port->name,
                                               .type = (kiln_type)port->type,
                                               .is_set = port->has_default,
                                               .bits = port->default_bits,
                                               .drawn = port->has_default & KILN_IS_DRAWN};
    }
    for (size_t at = 0; at < op->param_count; at++) {
        KILN_TRY(kiln_check_pointer(op->params, "the list of parameters"));
        KILN_TRY(kiln_params_set(params, count, op->params[at]));
    }
    return KILN_OK;
}

kiln_status kiln_pipeline_check_count(const struct kiln_pipeline *pipeline,
                                      enum kiln_port_role role, size_t given)
{
    const uint32_t count = pipeline->port_count[role];
    if (given == count) {
        return KILN_OK;
    }
    char names[512] = "";
    struct kiln_text text = {names, sizeof names, 0};
    for (uint32_t at = 0; at < count; at++) {
        kiln_text_add(&text, "%s%s", at ? ", " : ": ", pipeline->ports[role][at].name);
    }
    return KILN_INVALID("%s has %u %s%s, not %zu%s", pipeline->record->name, count,
                        role == KILN_PORT_INPUT ? "input" : "output", count == 1 ? "" : "s", given,
                        names);
}

static kiln_status check_count(const struct kiln_pipeline_call *call, enum kiln_port_role role,
                               const void *list, size_t given)
{
    KILN_TRY(kiln_pipeline_check_count(&call->pipeline, role, given));
    return given > 0 ? kiln_check_pointer(list, "the list of descriptors") : KILN_OK;
}

static kiln_status read_value(const kiln_desc *desc, struct kiln_pipeline_value *value)
{
    struct kiln_geometry geometry;
    KILN_TRY(kiln_geometry_from(desc, &geometry));
    kiln_view_of(&geometry, &value->view);
    return KILN_OK;
}

static kiln_status read_inputs(struct kiln_pipeline_call *call, size_t input_count)
{
    KILN_TRY(check_count(call, KILN_PORT_INPUT, call->request->inputs, input_count));
    for (size_t at = 0; at < input_count; at++) {
        KILN_TRY(read_value(call->request->inputs[at], &call->values[at]));
    }
    const struct kiln_progress *progress = call->request->progress;
    for (size_t at = 0; progress && at < progress->held_count; at++) {
        struct kiln_pipeline_value *value = &call->values[progress->held[at].value];
        value->is_held = true;
        KILN_TRY(read_value(progress->held[at].desc, value));
    }
    return KILN_OK;
}

static const kiln_desc *output_of(const struct kiln_pipeline_call *call, size_t output)
{
    return &call->values[call->pipeline.ports[KILN_PORT_OUTPUT][output].number].view.desc;
}

kiln_status kiln_pipeline_try(struct kiln_pipeline_call *call, const kiln_bundle *bundle,
                              const struct kiln_pipeline_record *record,
                              const struct kiln_request *request)
{
    const kiln_op *op = &request->op;
    *call = (struct kiln_pipeline_call){.bundle = bundle, .request = request};
    KILN_TRY(kiln_pipeline_open(&bundle->catalog, record, &call->pipeline));
    const uint32_t *ports = call->pipeline.port_count;
    const uint32_t nodes = record->count[KILN_PART_NODES];
    call->sizes = calloc((size_t)record->count[KILN_PART_SIZES] + 1, sizeof *call->sizes);
    call->lists = calloc((size_t)record->count[KILN_PART_ITEMS] + 1, sizeof *call->lists);
    call->params = calloc(ports[KILN_PORT_PARAM] + 1, sizeof *call->params);
    call->values = calloc(ports[KILN_PORT_INPUT] + nodes + 1, sizeof *call->values);
    const bool is_lazy = call->pipeline.has_segments || call->pipeline.has_branches;
    if (is_lazy) {
        call->is_unknown =
            calloc((size_t)record->count[KILN_PART_SIZES] + 1, sizeof *call->is_unknown);
    }
    if (!call->sizes || !call->lists || !call->params || !call->values ||
        (is_lazy && !call->is_unknown)) {
        return KILN_NO_MEMORY();
    }
    KILN_TRY(read_inputs(call, request->input_count));
    KILN_TRY(kiln_pipeline_find_sizes(call, op));
    KILN_TRY(kiln_pipeline_read_params(&call->pipeline, op, call->params));
    KILN_TRY(infer_nodes(call));
    if (op->output_type != KILN_NO_TYPE && ports[KILN_PORT_OUTPUT] > 0 &&
        op->output_type != output_of(call, 0)->type) {
        return KILN_INVALID("it gives %s; a pipeline's types are those of its manifest",
                            kiln_type_name(output_of(call, 0)->type));
    }
    return KILN_OK;
}

void kiln_pipeline_call_free(struct kiln_pipeline_call *call)
{
    free(call->sizes);
    free(call->is_unknown);
    free(call->segment.reads);
    free(call->lists);
    free(call->params);
    free(call->values);
}

kiln_desc kiln_pipeline_dense_output(const struct kiln_pipeline_call *call, size_t output)
{
    kiln_desc dense = *output_of(call, output);
    dense.strided = 0;
    memset(dense.strides, 0, sizeof dense.strides);
    return dense;
}

kiln_status kiln_pipeline_give_outputs(const struct kiln_pipeline_call *call, kiln_desc *outputs,
                                       size_t output_count, size_t output_size)
{
    KILN_TRY(check_count(call, KILN_PORT_OUTPUT, outputs, output_count));
    for (size_t at = 0; at < output_count; at++) {
        const kiln_desc dense = kiln_pipeline_dense_output(call, at);
        KILN_TRY(
            kiln_desc_give(&dense, (kiln_desc *)((char *)outputs + at * output_size), output_size));
    }
    return KILN_OK;
}

static kiln_status check_output(const kiln_desc *inferred, const kiln_desc *given, const char *name)
{
    struct kiln_geometry geometry;
    KILN_TRY(kiln_geometry_from(given, &geometry));
    const kiln_desc *desc = &geometry.desc;
    if (desc->type != inferred->type || !kiln_same_shape(desc, inferred)) {
        return KILN_INVALID("the output \"%s\" is %s %s, but should be %s %s", name,
                            kiln_type_name(desc->type), KILN_SHAPE(*desc),
                            kiln_type_name(inferred->type), KILN_SHAPE(*inferred));
    }
    if (!has_same_codes(desc, inferred)) {
        return KILN_INVALID("the output \"%s\" should have the step %.9g and the zero point %d",
                            name, inferred->step, inferred->zero_point);
    }
    return kiln_overlaps_itself(&geometry, false)
               ? KILN_INVALID("the output \"%s\" overlaps itself", name)
               : KILN_OK;
}

kiln_status kiln_pipeline_check_outputs(const struct kiln_pipeline_call *call,
                                        const kiln_desc *const *outputs, size_t output_count)
{
    KILN_TRY(check_count(call, KILN_PORT_OUTPUT, outputs, output_count));
    for (size_t at = 0; at < output_count; at++) {
        const kiln_status status = check_output(output_of(call, at), outputs[at],
                                                call->pipeline.ports[KILN_PORT_OUTPUT][at].name);
        if (status != KILN_OK) {
            return kiln_pipeline_blame(call, NULL, status);
        }
    }
    return KILN_OK;
}
