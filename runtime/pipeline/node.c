// Turns a node's record into a call of its op.
#include "engines/table.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>

static const kiln_op no_op = {.size = sizeof no_op, .scale = {1, 1}};

// It fills the fields in place, as copying a struct that was just written stalls a processor.
static void read_attr(const struct kiln_pipeline_call *call,
                      const struct kiln_attribute_record *attribute, kiln_attr *attr)
{
    _Static_assert(sizeof(struct kiln_item) == sizeof(double), "a list of items is one of reals");
    const uint32_t first = attribute->first_item;
    attr->name = attribute->name;
    attr->kind = KILN_ATTR_NUMBER;
    attr->count = attribute->item_count;
    switch (attribute->kind) {
    case KILN_ATTRIBUTE_WORD:
    case KILN_ATTRIBUTE_METADATA:
        attr->kind = KILN_ATTR_WORD;
        attr->as.word = attribute->word;
        break;
    case KILN_ATTRIBUTE_SIZE:
    case KILN_ATTRIBUTE_REAL_SIZE:
        attr->as.number.kind =
            attribute->kind == KILN_ATTRIBUTE_SIZE ? KILN_SCALAR_INT : KILN_SCALAR_REAL;
        attr->as.number.as.i = call->lists[first];
        break;
    case KILN_ATTRIBUTE_SIZES:
        attr->kind = KILN_ATTR_INTS;
        attr->as.ints = &call->lists[first];
        break;
    case KILN_ATTRIBUTE_REALS:
        attr->kind = KILN_ATTR_REALS;
        attr->as.reals = (const double *)&call->pipeline.items[first];
        break;
    default:
        attr->as.number.kind = (kiln_scalar_kind)attribute->kind;
        attr->as.number.as.u = call->pipeline.items[first].value;
    }
}

// The pipeline's own parameters are left to link_params.
kiln_status kiln_node_op(const struct kiln_pipeline_call *call, const struct kiln_node_record *node,
                         struct kiln_node_op *made)
{
    kiln_op *op = &made->op;
    *op = no_op;
    op->name = node->op;
    op->output_type = (kiln_type)node->type;
    op->attrs = made->attrs;
    op->params = made->params;
    for (uint32_t at = 0; at < node->attribute_count; at++) {
        const struct kiln_attribute_record *attribute =
            &call->pipeline.attributes[node->first_attribute + at];
        if (attribute->is_param ? op->param_count == KILN_MAX_PARAMS
                                : op->attr_count == KILN_MAX_OPTIONS) {
            return KILN_FAIL(KILN_BAD_BUNDLE, "it has more attributes than an op can take");
        }
        if (!attribute->is_param) {
            read_attr(call, attribute, &made->attrs[op->attr_count++]);
        } else if (attribute->kind != KILN_ATTRIBUTE_PARAM) {
            kiln_attr attr = {0};
            read_attr(call, attribute, &attr);
            made->params[op->param_count++] = (kiln_param){attribute->name, attr.as.number};
        }
    }
    return KILN_OK;
}

static const struct kiln_attribute_record *param_named(const struct kiln_pipeline_call *call,
                                                       const struct kiln_node_record *node,
                                                       const char *name)
{
    for (uint32_t at = 0; name && at < node->attribute_count; at++) {
        const struct kiln_attribute_record *attribute =
            &call->pipeline.attributes[node->first_attribute + at];
        if (attribute->is_param && strcmp(attribute->name, name) == 0) {
            return attribute;
        }
    }
    return NULL;
}

// A parameter that the pipeline's caller sets takes the pipeline's name for it. The others lose
// theirs, so that the caller cannot set them by chance.
static kiln_status link_params(const struct kiln_pipeline_call *call,
                               const struct kiln_node_record *node, struct kiln_call *made)
{
    for (struct kiln_param_value *param = made->params; param < made->params + made->param_count;
         param++) {
        const struct kiln_attribute_record *given = param_named(call, node, param->name);
        const uint32_t kind = given ? given->kind : KILN_ATTRIBUTE_KINDS;
        const struct kiln_param_value *outer =
            kind == KILN_ATTRIBUTE_PARAM
                ? &call->params[call->pipeline.items[given->first_item].value]
                : NULL;
        if (outer ? outer->type != param->type : !param->is_set) {
            return KILN_FAIL(KILN_BAD_BUNDLE, "it has no value for \"%s\"", param->name);
        }
        *param = outer ? *outer : *param;
        param->name = outer ? outer->name : NULL;
        param->is_repeat = true;
        param->size =
            kind == KILN_ATTRIBUTE_SIZE || kind == KILN_ATTRIBUTE_REAL_SIZE ? given : NULL;
    }
    return KILN_OK;
}

uint32_t kiln_node_extra_outputs(const struct kiln_pipeline_call *call,
                                 const struct kiln_node_record *node)
{
    const struct kiln_node_record *end =
        call->pipeline.nodes + call->pipeline.record->count[KILN_PART_NODES];
    uint32_t count = 0;
    while (node + count + 1 < end && node[count + 1].kind == KILN_NODE_EXTRA_OUTPUT) {
        count++;
    }
    return count;
}

kiln_status kiln_node_call(const struct kiln_pipeline_call *call,
                           const struct kiln_node_record *node, const kiln_desc *output,
                           struct kiln_call *made)
{
    struct kiln_node_op op;
    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    const size_t count = (size_t)node->item_count + kiln_node_extra_outputs(call, node);
    for (uint32_t at = 0; at < count && at < KILN_MAX_INPUTS; at++) {
        inputs[at] = &kiln_node_operand(call, node, at)->view.desc;
    }
    KILN_TRY(kiln_node_op(call, node, &op));
    KILN_TRY(kiln_call_read(made, &op.op, inputs, count, output));
    made->is_node = true;
    KILN_TRY(kiln_call_resolve(made, call->bundle));
    made->op.attr_count = 0; // The lists in `op` end here.
    made->op.param_count = 0;
    if (kiln_op_is_built_in(made->record) != (node->kind == KILN_NODE_BUILT_IN)) {
        return KILN_FAIL(KILN_MISSING_KERNEL, "a merge replaced its op, %s, by another", node->op);
    }
    return link_params(call, node, made);
}

kiln_status kiln_node_view(const struct kiln_pipeline_call *call,
                           const struct kiln_node_record *node, struct kiln_node_view *made)
{
    struct kiln_node_op op;
    made->rules = kiln_view_rules_named(node->op);
    if (!made->rules || node->item_count == 0 ||
        (made->rules->apply && !made->rules->picks && !made->rules->follows &&
         node->item_count > 1)) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the view %s needs a newer Kiln", node->op);
    }
    KILN_TRY(kiln_node_op(call, node, &op));
    KILN_TRY(kiln_options_read(made->rules->options, &op.op, 0, KILN_NO_TYPE, made->options));
    const int64_t source = made->rules->picks ? made->options->list.items[0] : 0;
    made->source = (uint32_t)source;
    return source >= 0 && source < node->item_count
               ? KILN_OK
               : KILN_INVALID("its index is %" PRId64 ", but it has %u inputs", source,
                              node->item_count);
}
