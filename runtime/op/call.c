#include "op/call.h"

#include "op/signature.h"
#include "shape/overlap.h"

kiln_status kiln_op_read(const kiln_op *theirs, kiln_op *ours)
{
    ours->attrs = NULL; // The first release's struct ends before these.
    ours->attr_count = 0;
    KILN_TRY(kiln_read_struct(ours, sizeof *ours, theirs, KILN_SIZE_THROUGH(kiln_op, param_count),
                              "kiln_op"));
    return kiln_check_pointer(ours->name, "the op's name");
}

kiln_status kiln_call_from(struct kiln_call *call, const struct kiln_request *request)
{
    if (request->output_count != 1) {
        return KILN_INVALID("%s has 1 output, not %zu", request->op.name, request->output_count);
    }
    KILN_TRY(request->outputs ? kiln_check_pointer(*request->outputs, "the output's descriptor")
                              : KILN_OK);
    return kiln_call_read(call, &request->op, request->inputs, request->input_count,
                          request->outputs ? *request->outputs : NULL);
}

kiln_status kiln_call_read(struct kiln_call *call, const kiln_op *op,
                           const kiln_desc *const *inputs, size_t input_count,
                           const kiln_desc *output)
{
    *call = (struct kiln_call){.input_count = input_count, .has_output = output};
    KILN_TRY(kiln_op_read(op, &call->op));
    if (input_count > KILN_MAX_INPUTS) {
        return KILN_INVALID("%zu inputs were given; the limit is %d", input_count, KILN_MAX_INPUTS);
    }
    for (size_t at = 0; at < input_count; at++) {
        KILN_TRY(kiln_check_pointer(inputs, "the list of inputs"));
        KILN_TRY(kiln_geometry_from(inputs[at], &call->operands[at + 1]));
    }
    return output ? kiln_geometry_from(output, &call->operands[0]) : KILN_OK;
}

static kiln_status read_params(struct kiln_call *call, const struct kiln_catalog *catalog)
{
    call->param_count = call->signature->param_count;
    KILN_TRY(kiln_params_of(catalog, call->signature, call->params));
    for (size_t at = 0; at < call->op.param_count; at++) {
        KILN_TRY(kiln_check_pointer(call->op.params, "the list of parameters"));
        KILN_TRY(kiln_params_set(call->params, call->param_count, call->op.params[at]));
    }
    return KILN_OK;
}

static kiln_status check_output(const struct kiln_call *call, const kiln_desc *inferred)
{
    const kiln_desc *output = &call->operands[0].desc;
    if (!kiln_same_shape(output, inferred)) {
        return KILN_INVALID("the output has shape %s, but should have %s", KILN_SHAPE(*output),
                            KILN_SHAPE(*inferred));
    }
    if (kiln_call_copies_bits(call) && call->input_count > 0 &&
        kiln_type_is_quantised(output->type) &&
        (output->step != inferred->step || output->zero_point != inferred->zero_point)) {
        return KILN_INVALID("the output must have the input's step and zero point");
    }
    if (kiln_overlaps_itself(&call->operands[0], call->rules->writes_padding)) {
        return KILN_INVALID("the output overlaps itself: its strides are %s",
                            kiln_format_list(call->operands[0].layout.strides, output->rank).text);
    }
    return KILN_OK;
}

static kiln_status check_operands(struct kiln_call *call, const struct kiln_catalog *catalog)
{
    kiln_desc inferred = kiln_desc_make((kiln_type)call->signature->output, 0, NULL);
    const int32_t rank = call->operands[call->input_count > 0].desc.rank;
    KILN_TRY(
        kiln_options_read(call->rules->options, &call->op, rank, inferred.type, call->options));
    KILN_TRY(read_params(call, catalog));
    KILN_TRY(call->rules->infer(call, &inferred));
    if (kiln_type_is_quantised(inferred.type)) {
        inferred.step = 1;
        for (size_t at = call->input_count; at > 0; at--) {
            const kiln_desc *input = &call->operands[at].desc;
            if (kiln_type_is_quantised(input->type)) {
                inferred.step = input->step;
                inferred.zero_point =
                    kiln_type_holds(inferred.type, input->zero_point) ? input->zero_point : 0;
            }
        }
    }
    return call->has_output ? check_output(call, &inferred)
                            : kiln_geometry_from(&inferred, &call->operands[0]);
}

kiln_status kiln_call_check(struct kiln_call *call, const kiln_bundle *bundle)
{
    const char *name = call->record->name;
    const uint32_t inputs = call->record->input_count;
    if (call->input_count != inputs + call->rules->extra_inputs) {
        return KILN_INVALID("%s takes %u input%s, not %zu", name, inputs, inputs == 1 ? "" : "s",
                            call->input_count);
    }
    if (call->input_count == 0 && !call->has_output) {
        return KILN_INVALID("%s has no input to infer an output from", name);
    }
    KILN_TRY(kiln_call_find_signature(call, bundle));
    const kiln_status status = check_operands(call, &bundle->catalog);
    // A fused op's name means nothing to its caller, who is told the node's.
    return status == KILN_OK || kiln_op_is_fused(call->record)
               ? status
               : KILN_FAIL(status, "%s: %s", name, kiln_last_error());
}

bool kiln_call_needs_f64(const struct kiln_call *call)
{
    bool found = false;
    for (size_t at = 0; at <= call->input_count; at++) {
        found = found || call->operands[at].desc.type == KILN_F64;
    }
    for (size_t at = 0; at < call->param_count; at++) {
        found = found || call->params[at].type == KILN_F64;
    }
    return found && !kiln_call_copies_bits(call);
}
