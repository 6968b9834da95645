// A pipeline's sizes, and the messages that name them.
#include "op/options.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>

enum { UNBOUND = -1 };

static bool is_named(const struct kiln_pipeline_call *call, uint64_t size)
{
    return call->pipeline.sizes[size].kind == KILN_SIZE_NAMED;
}

kiln_status kiln_pipeline_blame(const struct kiln_pipeline_call *call,
                                const struct kiln_node_record *node, kiln_status status)
{
    const struct kiln_pipeline_record *record = call->pipeline.record;
    char sizes[512] = "";
    struct kiln_text text = {sizes, sizeof sizes, 0};
    for (uint32_t at = 0; at < record->count[KILN_PART_SIZES]; at++) {
        if (is_named(call, at) && call->sizes[at] != UNBOUND) {
            kiln_text_add(&text, "%s%s = %" PRId64, text.length ? ", " : " (",
                          call->pipeline.sizes[at].name, call->sizes[at]);
        }
    }
    kiln_text_add(&text, "%s", text.length ? ")" : "");
    return node ? KILN_FAIL(status, "%s, node \"%s\" at %s: %s%s", record->name, node->label,
                            node->origin, kiln_last_error(), sizes)
                : KILN_FAIL(status, "%s: %s%s", record->name, kiln_last_error(), sizes);
}

static kiln_status unknown_size(const struct kiln_pipeline *pipeline, const char *name)
{
    char names[256] = "none";
    struct kiln_text text = {names, sizeof names, 0};
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_SIZE]; at++) {
        kiln_text_add(&text, "%s%s", at ? ", " : "", pipeline->ports[KILN_PORT_SIZE][at].name);
    }
    return KILN_INVALID("there is no option \"%s\"; the pipeline has %s", name, names);
}

static kiln_status bind_attr(struct kiln_pipeline_call *call, const kiln_attr *attr)
{
    static const struct kiln_option one_size = {.kind = KILN_OPTION_SIZES};
    const struct kiln_port *port = call->pipeline.ports[KILN_PORT_SIZE];
    const struct kiln_port *end = port + call->pipeline.port_count[KILN_PORT_SIZE];
    union kiln_option_value value;
    KILN_TRY(kiln_check_pointer(attr->name, "an attribute's name"));
    while (port < end && strcmp(port->name, attr->name) != 0) {
        port++;
    }
    if (port == end) {
        return unknown_size(&call->pipeline, attr->name);
    }
    if (kiln_option_read(&one_size, attr, KILN_NO_TYPE, &value) != KILN_OK ||
        value.list.count != 1) {
        return KILN_INVALID("%s takes one whole number that is not negative", attr->name);
    }
    if (call->sizes[port->number] != UNBOUND) {
        return KILN_INVALID("%s is given twice", attr->name);
    }
    call->sizes[port->number] = value.list.items[0];
    return KILN_OK;
}

static kiln_status bind_attrs(struct kiln_pipeline_call *call, const kiln_op *op)
{
    kiln_op fields_alone = *op;
    fields_alone.attr_count = 0;
    KILN_TRY(kiln_options_read(NULL, &fields_alone, 0, KILN_NO_TYPE, NULL));
    for (size_t at = 0; at < op->attr_count; at++) {
        KILN_TRY(kiln_check_pointer(op->attrs, "the list of attributes"));
        KILN_TRY(bind_attr(call, &op->attrs[at]));
    }
    for (uint32_t at = 0; at < call->pipeline.port_count[KILN_PORT_SIZE]; at++) {
        const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_SIZE][at];
        if (call->sizes[port->number] == UNBOUND && !port->has_default) {
            return KILN_INVALID("the size \"%s\" has no default, and was not given", port->name);
        }
        if (call->sizes[port->number] == UNBOUND) {
            call->sizes[port->number] = (int64_t)port->default_bits;
        }
    }
    return KILN_OK;
}

// An input's axis is a number or a named size, which its first use binds.
static kiln_status bind_input(struct kiln_pipeline_call *call, uint32_t input)
{
    const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_INPUT][input];
    const kiln_desc *desc = &call->values[input].view.desc;
    const int32_t leading = desc->rank - (int32_t)port->item_count;
    bool fits = desc->type == port->type && (port->has_leading_axes ? leading >= 0 : leading == 0);
    for (uint32_t axis = 0; fits && axis < port->item_count; axis++) {
        const uint64_t size = call->pipeline.items[port->first_item + axis].value;
        const int64_t extent = desc->shape[leading + (int32_t)axis];
        if (is_named(call, size) && call->sizes[size] == UNBOUND) {
            call->sizes[size] = extent;
        }
        fits = call->sizes[size] == extent;
    }
    return fits ? KILN_OK
                : KILN_INVALID("input %u is %s %s, but should be %s", input + 1,
                               kiln_type_name(desc->type), KILN_SHAPE(*desc), port->spelling);
}

static kiln_status combine(uint32_t kind, int64_t left, int64_t right, int64_t *result)
{
    bool overflows = false;
    if (kind == KILN_SIZE_ADD) {
        overflows = __builtin_add_overflow(left, right, result);
    } else if (kind == KILN_SIZE_MULTIPLY) {
        overflows = __builtin_mul_overflow(left, right, result);
    } else if (kind == KILN_SIZE_DIVIDE) {
        if (right == 0) {
            return KILN_INVALID("a size is divided by zero");
        }
        overflows = left == INT64_MIN;
        *result = overflows ? 0 : left / right - (left % right != 0 && (left < 0) != (right < 0));
    } else {
        *result = kind == KILN_SIZE_MIN   ? kiln_min(left, right)
                  : kind == KILN_SIZE_MAX ? kiln_max(left, right)
                  : left == 1             ? right
                                          : left;
    }
    return overflows ? KILN_INVALID("a size overflows") : KILN_OK;
}

kiln_status kiln_pipeline_find_sizes(struct kiln_pipeline_call *call, const kiln_op *op)
{
    const struct kiln_pipeline *pipeline = &call->pipeline;
    const uint32_t *count = pipeline->record->count;
    for (uint32_t at = 0; at < count[KILN_PART_SIZES]; at++) {
        call->sizes[at] = is_named(call, at) ? UNBOUND : (int64_t)pipeline->sizes[at].left;
    }
    KILN_TRY(bind_attrs(call, op));
    for (uint32_t input = 0; input < pipeline->port_count[KILN_PORT_INPUT]; input++) {
        KILN_TRY(bind_input(call, input));
    }
    for (uint32_t at = 0; at < count[KILN_PART_SIZES]; at++) {
        const struct kiln_size_record *size = &pipeline->sizes[at];
        if (size->kind > KILN_SIZE_NAMED) {
            KILN_TRY(combine(size->kind, call->sizes[size->left], call->sizes[size->right],
                             &call->sizes[at]));
        }
    }
    for (uint32_t at = 0; at < count[KILN_PART_ITEMS]; at++) {
        const uint64_t size = pipeline->items[at].value;
        call->lists[at] = size < count[KILN_PART_SIZES] ? call->sizes[size] : 0;
    }
    return KILN_OK;
}
