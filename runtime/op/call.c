#include "op/call.h"

#include "shape/overlap.h"

kiln_status kiln_call_read(struct kiln_call *call, const kiln_op *op,
                           const kiln_desc *const *inputs, size_t input_count,
                           const kiln_desc *output)
{
    *call = (struct kiln_call){
        .op = kiln_op_make(NULL), .input_count = input_count, .has_output = output};
    KILN_TRY(kiln_read_struct(&call->op, sizeof call->op, op,
                              KILN_SIZE_THROUGH(kiln_op, param_count), "kiln_op"));
    KILN_TRY(kiln_check_pointer(call->op.name, "the op's name"));
    if (input_count > KILN_MAX_INPUTS) {
        return KILN_INVALID("%zu inputs were given; the limit is %d", input_count, KILN_MAX_INPUTS);
    }
    for (size_t at = 0; at < input_count; at++) {
        KILN_TRY(kiln_check_pointer(inputs, "the list of inputs"));
        KILN_TRY(kiln_geometry_from(inputs[at], &call->operands[at + 1]));
    }
    return output ? kiln_geometry_from(output, &call->operands[0]) : KILN_OK;
}

kiln_status kiln_param_set(const struct kiln_catalog *catalog,
                           const struct kiln_signature *signature, kiln_param param,
                           uint64_t *values, uint32_t *unset)
{
    KILN_TRY(kiln_check_pointer(param.name, "the parameter's name"));
    for (uint32_t at = 0; at < signature->param_count; at++) {
        const struct kiln_param_record *record = &catalog->params[signature->first_param + at];
        if (strcmp(record->name, param.name) == 0) {
            uint64_t bits = 0;
            KILN_TRY(kiln_scalar_bits(param.value, (kiln_type)record->type, param.name, &bits));
            values[at] = bits;
            *unset &= ~(1U << at);
            return KILN_OK;
        }
    }
    char names[512] = "none";
    struct kiln_text text = {names, sizeof names, 0};
    for (uint32_t at = 0; at < signature->param_count; at++) {
        kiln_text_add(&text, "%s%s", at ? ", " : "",
                      catalog->params[signature->first_param + at].name);
    }
    return KILN_INVALID("there is no parameter \"%s\"; the op has %s", param.name, names);
}

static kiln_status prepare_params(struct kiln_call *call, const struct kiln_catalog *catalog)
{
    const struct kiln_signature *signature = call->signature;
    call->unset_params = 0;
    for (uint32_t at = 0; at < signature->param_count; at++) {
        const struct kiln_param_record *record = &catalog->params[signature->first_param + at];
        if (kiln_type_size((kiln_type)record->type) == 0) {
            return KILN_FAIL(KILN_UNSUPPORTED, "the type of \"%s\" needs a newer Kiln",
                             record->name);
        }
        call->params[at] = record->default_bits;
        call->unset_params |= record->has_default ? 0 : 1U << at;
    }
    for (size_t at = 0; at < call->op.param_count; at++) {
        KILN_TRY(kiln_check_pointer(call->op.params, "the list of parameters"));
        KILN_TRY(kiln_param_set(catalog, signature, call->op.params[at], call->params,
                                &call->unset_params));
    }
    return KILN_OK;
}

static kiln_status check_output(const struct kiln_call *call, const kiln_desc *inferred)
{
    const kiln_desc *output = &call->operands[0].desc;
    const uint32_t engine = call->record->engine;
    if (output->rank != inferred->rank ||
        memcmp(output->shape, inferred->shape, (size_t)output->rank * sizeof(int64_t)) != 0) {
        return KILN_INVALID("the output has shape %s, but should have %s", KILN_SHAPE(*output),
                            KILN_SHAPE(*inferred));
    }
    if (engine > KILN_ENGINE_SOFTMAX && call->input_count > 0 &&
        kiln_type_is_quantised(output->type) &&
        (output->step != inferred->step || output->zero_point != inferred->zero_point)) {
        return KILN_INVALID("the output must have the input's step and zero point");
    }
    if (kiln_overlaps_itself(&call->operands[0], engine == KILN_ENGINE_FILL_BORDER)) {
        return KILN_INVALID("the output overlaps itself: its strides are %s",
                            kiln_spell_list(call->operands[0].layout.strides, output->rank).text);
    }
    return KILN_OK;
}

static kiln_status check_operands(struct kiln_call *call, const struct kiln_catalog *catalog)
{
    kiln_desc inferred = kiln_desc_make((kiln_type)call->signature->output, 0, NULL);
    KILN_TRY(kiln_call_check_options(call));
    KILN_TRY(kiln_call_shape_output(call, &inferred));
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
    KILN_TRY(call->has_output ? check_output(call, &inferred)
                              : kiln_geometry_from(&inferred, &call->operands[0]));
    KILN_TRY(kiln_call_prepare_scale(call));
    KILN_TRY(kiln_scalar_bits(call->op.value, inferred.type, "the value", &call->value));
    return prepare_params(call, catalog);
}

static kiln_status find_record(struct kiln_call *call, const kiln_bundle *bundle)
{
    const char *name = call->op.name;
    call->record = kiln_catalog_op_in_any_case(&bundle->catalog, name);
    if (!call->record) {
        return KILN_FAIL(KILN_MISSING_KERNEL,
                         "%s has no op \"%s\" (kiln inspect lists its ops); if it is your own, add "
                         "to the manifest: map \"%s\" { ... }",
                         bundle->name, name, name);
    }
    if (call->record->engine >= KILN_ENGINE_COUNT) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s needs a newer Kiln", name);
    }
    const bool device_axes = call->record->engine == KILN_ENGINE_REVERSE && call->input_count == 2;
    if (call->input_count != call->record->input_count + device_axes) {
        return KILN_INVALID("%s takes %u input%s, not %zu", name, call->record->input_count,
                            call->record->input_count == 1 ? "" : "s", call->input_count);
    }
    if (call->input_count == 0 && !call->has_output) {
        return KILN_INVALID("%s has no input to infer an output from", name);
    }
    return KILN_OK;
}

kiln_status kiln_call_resolve(struct kiln_call *call, const kiln_bundle *bundle)
{
    KILN_TRY(find_record(call, bundle));
    KILN_TRY(kiln_call_find_signature(call, bundle));
    const kiln_status status = check_operands(call, &bundle->catalog);
    return status == KILN_OK ? status
                             : KILN_FAIL(status, "%s: %s", call->record->name, kiln_last_error());
}

kiln_status kiln_op_infer(const kiln_bundle *bundle, const kiln_op *op,
                          const kiln_desc *const *inputs, size_t input_count, kiln_desc *output,
                          size_t output_size)
{
    struct kiln_call call;
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    KILN_TRY(kiln_call_read(&call, op, inputs, input_count, NULL));
    KILN_TRY(kiln_call_resolve(&call, bundle));
    return kiln_desc_give(&call.operands[0].desc, output, output_size);
}

kiln_status kiln_op_validate(const kiln_bundle *bundle, const kiln_op *op,
                             const kiln_desc *const *inputs, size_t input_count,
                             const kiln_desc *output)
{
    struct kiln_call call;
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    KILN_TRY(kiln_check_pointer(output, "the output's descriptor"));
    KILN_TRY(kiln_call_read(&call, op, inputs, input_count, output));
    return kiln_call_resolve(&call, bundle);
}
