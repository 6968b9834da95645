// A pipeline's sizes, and the messages that name them.
#include "pipeline/pipeline.h"

#include <inttypes.h>

static bool is_named(const struct kiln_pipeline_call *call, uint64_t size)
{
    return call->pipeline.sizes[size].kind == KILN_SIZE_NAMED;
}

// An option that is left out may be -1. An axis has only some values, which may be negative too.
static bool is_told(const struct kiln_pipeline_call *call, uint64_t size)
{
    for (uint32_t at = 0; at < call->pipeline.port_count[KILN_PORT_SIZE]; at++) {
        const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_SIZE][at];
        if (port->number == size && port->allowed) {
            return call->sizes[size] != KILN_UNBOUND;
        }
    }
    return call->sizes[size] >= 0;
}

kiln_status kiln_pipeline_blame(const struct kiln_pipeline_call *call,
                                const struct kiln_node_record *node, kiln_status status)
{
    const struct kiln_pipeline_record *record = call->pipeline.record;
    const char *title = kiln_pipeline_title(record);
    char sizes[768] = "";
    struct kiln_text text = {sizes, sizeof sizes, 0};
    for (uint32_t at = 0; at < record->count[KILN_PART_SIZES]; at++) {
        if (is_named(call, at) && is_told(call, at) && *call->pipeline.sizes[at].name) {
            kiln_text_add(&text, "%s%s = %" PRId64, text.length ? ", " : " (",
                          call->pipeline.sizes[at].name, call->sizes[at]);
        }
    }
    kiln_text_add(&text, "%s", text.length ? ")" : "");
    if (call->clashing_input) {
        kiln_text_add(&text,
                      "; axes of one name must be equal, so if these may differ, rename one, as "
                      "kiln-onnx does with --dim %s:%d=NAME",
                      call->clashing_input->name, call->clashing_axis);
    }
    return node && !record->is_built_in
               ? KILN_FAIL(status, "%s, node \"%s\" at %s: %s%s", title, node->label, node->origin,
                           kiln_last_error(), sizes)
               : KILN_FAIL(status, "%s: %s%s", title, kiln_last_error(), sizes);
}

static bool has_input_type(const struct kiln_pipeline_call *call, uint32_t input)
{
    return call->values[input].view.desc.type == call->pipeline.ports[KILN_PORT_INPUT][input].type;
}

static kiln_status refuse_input(const struct kiln_pipeline_call *call, uint32_t input)
{
    const kiln_desc *desc = &call->values[input].view.desc;
    return KILN_INVALID("input %u is %s %s, but should be %s", input + 1,
                        kiln_type_name(desc->type), KILN_SHAPE(*desc),
                        call->pipeline.ports[KILN_PORT_INPUT][input].spelling);
}

// Notes the axis that does not fit, if that is because another has its name.
static kiln_status refuse_shape(struct kiln_pipeline_call *call, uint32_t input)
{
    const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_INPUT][input];
    const kiln_desc *desc = &call->values[input].view.desc;
    const bool may_rename = !call->pipeline.record->is_built_in && !port->has_leading_axes &&
                            desc->rank == (int32_t)port->item_count;
    for (int32_t axis = 0; may_rename && axis < desc->rank; axis++) {
        const uint64_t size = kiln_port_axis(&call->pipeline, port, (uint32_t)axis);
        if (call->sizes[size] != desc->shape[axis]) {
            call->clashing_input = is_named(call, size) ? port : NULL;
            call->clashing_axis = axis;
            break;
        }
    }
    return refuse_input(call, input);
}

// Binds each of the port's axes that is a named size with no value yet. Says whether all fit.
static bool bind_axes(struct kiln_pipeline_call *call, const struct kiln_port *port,
                      const kiln_desc *desc)
{
    const int32_t leading = desc->rank - (int32_t)port->item_count;
    bool fits = port->has_leading_axes ? leading >= 0 : leading == 0;
    for (uint32_t axis = 0; fits && axis < port->item_count; axis++) {
        const uint64_t size = kiln_port_axis(&call->pipeline, port, axis);
        const int64_t extent = desc->shape[leading + (int32_t)axis];
        if (is_named(call, size) && call->sizes[size] == KILN_UNBOUND) {
            call->sizes[size] = extent;
        }
        fits = call->sizes[size] == extent || port->role == KILN_PORT_OUTPUT;
    }
    return fits;
}

// An option that is not given takes its default.
static kiln_status settle_options(struct kiln_pipeline_call *call)
{
    for (uint32_t at = 0; at < call->pipeline.port_count[KILN_PORT_SIZE]; at++) {
        const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_SIZE][at];
        int64_t *size = &call->sizes[port->number];
        *size = *size == KILN_UNBOUND && port->has_default ? (int64_t)port->default_bits : *size;
        if (port->allowed && (*size < -8 || *size >= 24 || !(port->allowed >> (*size + 8) & 1))) {
            call->is_lacking = *port->words;
            return call->is_lacking ? KILN_INVALID("it has no form for this %s", port->name)
                                    : KILN_INVALID("%s cannot be %" PRId64, port->name, *size);
        }
    }
    return KILN_OK;
}

// What is still unbound may be an axis of an output that the caller gave.
static kiln_status bind_outputs(struct kiln_pipeline_call *call)
{
    const struct kiln_request *request = call->request;
    const uint32_t *counts = call->pipeline.port_count;
    for (size_t at = 0;
         request->outputs && at < request->output_count && at < counts[KILN_PORT_OUTPUT]; at++) {
        struct kiln_geometry output;
        KILN_TRY(kiln_geometry_from(request->outputs[at], &output));
        bind_axes(call, &call->pipeline.ports[KILN_PORT_OUTPUT][at], &output.desc);
    }
    for (uint32_t at = 0; at < counts[KILN_PORT_SIZE]; at++) {
        const struct kiln_port *port = &call->pipeline.ports[KILN_PORT_SIZE][at];
        if (call->sizes[port->number] == KILN_UNBOUND) {
            return KILN_INVALID("the option \"%s\" has no default, and was not given", port->name);
        }
    }
    return KILN_OK;
}

static kiln_status bind(struct kiln_pipeline_call *call, const kiln_op *op)
{
    const struct kiln_port *inputs = call->pipeline.ports[KILN_PORT_INPUT];
    const uint32_t count = call->pipeline.port_count[KILN_PORT_INPUT];
    call->fit = KILN_FITS_COUNT;
    for (uint32_t at = 0; at < count; at++) {
        call->is_lacking = !has_input_type(call, at);
        KILN_TRY(call->is_lacking ? refuse_input(call, at) : KILN_OK);
    }
    call->fit = KILN_FITS_TYPES;
    KILN_TRY(kiln_pipeline_bind_options(call, op));
    KILN_TRY(settle_options(call));
    call->fit = KILN_FITS_OPTIONS;
    for (uint32_t at = 0; at < count; at++) {
        KILN_TRY(bind_axes(call, &inputs[at], &call->values[at].view.desc)
                     ? KILN_OK
                     : refuse_shape(call, at));
        call->fitting_inputs++;
    }
    call->fit = KILN_FITS_SHAPES;
    return bind_outputs(call);
}

static kiln_status read_progress(struct kiln_pipeline_call *call)
{
    const struct kiln_progress *progress = call->request->progress;
    for (uint32_t at = 0; at < call->pipeline.record->count[KILN_PART_SIZES]; at++) {
        const struct kiln_size_record *size = &call->pipeline.sizes[at];
        if (size->kind < KILN_SIZE_READ) {
            continue;
        }
        const struct kiln_pipeline_value *value = &call->values[size->left];
        const bool is_known = size->kind == KILN_SIZE_EXTENT && kiln_is_at_hand(call, size->left);
        if (is_known && size->right >= (uint64_t)value->view.desc.rank) {
            return KILN_INVALID("a loop gives %s, which lacks an axis",
                                KILN_SHAPE(value->view.desc));
        }
        call->sizes[at] = is_known ? value->view.desc.shape[size->right] : 0;
        call->is_unknown[at] = !is_known;
    }
    for (size_t at = 0; progress && at < progress->read_count; at++) {
        call->sizes[progress->reads[at].row] = progress->reads[at].value;
        call->is_unknown[progress->reads[at].row] = false;
    }
    return KILN_OK;
}

// An unknown size is 0. One that fails is unknown too, and fails the plan only if it is wanted.
static void compute_if_known(struct kiln_pipeline_call *call, uint32_t row)
{
    const struct kiln_size_record *size = &call->pipeline.sizes[row];
    const int64_t left = call->sizes[size->left];
    const bool reads_right = size->kind != KILN_SIZE_GATE || left != 0;
    call->is_unknown[row] =
        call->is_unknown[size->left] || (reads_right && call->is_unknown[size->right]) ||
        kiln_size_compute(size->kind, left, call->sizes[size->right], &call->sizes[row]) != KILN_OK;
    call->sizes[row] = call->is_unknown[row] ? 0 : call->sizes[row];
}

// From the named ones.
static kiln_status compute_sizes(struct kiln_pipeline_call *call, bool has_true_lengths)
{
    for (uint32_t at = 0; at < call->pipeline.record->count[KILN_PART_SIZES]; at++) {
        const struct kiln_size_record *size = &call->pipeline.sizes[at];
        if (size->kind <= KILN_SIZE_NAMED || size->kind > KILN_SIZE_GATE) {
            continue;
        }
        if (size->kind == KILN_SIZE_CHECK && call->sizes[size->left] < 0 &&
            (has_true_lengths || !size->right)) {
            return KILN_INVALID("%s", size->name);
        }
        if (size->kind == KILN_SIZE_SITE) {
            call->sizes[at] = (intptr_t)size;
        } else if (!call->is_unknown) {
            KILN_TRY(kiln_size_compute(size->kind, call->sizes[size->left],
                                       call->sizes[size->right], &call->sizes[at]));
        } else if (size->kind == KILN_SIZE_CHECK) {
            call->is_unknown[at] = call->is_unknown[size->left];
        } else {
            compute_if_known(call, at);
        }
    }
    return KILN_OK;
}

kiln_status kiln_pipeline_find_sizes(struct kiln_pipeline_call *call, const kiln_op *op)
{
    const struct kiln_pipeline *pipeline = &call->pipeline;
    const uint32_t *count = pipeline->record->count;
    for (uint32_t at = 0; at < count[KILN_PART_SIZES]; at++) {
        call->sizes[at] = is_named(call, at) ? KILN_UNBOUND : (int64_t)pipeline->sizes[at].left;
    }
    KILN_TRY(bind(call, op));
    KILN_TRY(pipeline->has_segments ? read_progress(call) : KILN_OK);
    KILN_TRY(compute_sizes(call, !call->request->is_for_any_length));
    for (uint32_t at = 0; at < count[KILN_PART_ITEMS]; at++) {
        const uint64_t size = pipeline->items[at].value;
        call->lists[at] = size < count[KILN_PART_SIZES] ? call->sizes[size] : 0;
    }
    return KILN_OK;
}

kiln_status kiln_pipeline_update_sizes(const struct kiln_pipeline *pipeline,
                                       struct kiln_recipe *recipe)
{
    struct kiln_pipeline_call call = {.pipeline = *pipeline, .sizes = recipe->sizes};
    kiln_status status = compute_sizes(&call, true);
    for (size_t at = 0; status == KILN_OK && at < recipe->param_count; at++) {
        struct kiln_param_value *param = &recipe->params[at];
        if (param->size) {
            const bool is_real = param->size->kind == KILN_ATTRIBUTE_REAL_SIZE;
            const kiln_scalar value = {
                .kind = is_real ? KILN_SCALAR_REAL : KILN_SCALAR_INT,
                .as.i = recipe->sizes[pipeline->items[param->size->first_item].value]};
            status = kiln_scalar_bits(value, param->type, param->size->name, &param->bits);
        }
    }
    return status == KILN_OK ? KILN_OK : kiln_pipeline_blame(&call, NULL, status);
}
