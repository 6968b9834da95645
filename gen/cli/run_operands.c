// Finds what `kiln run` is to call, and the outputs that it gives.
#include "cli/run_session.h"
#include "context/resolve.h"
#include "engines/table.h"
#include "pipeline/pipeline.h"

static kiln_status infer_output(struct session *session)
{
    return kiln_context_infer_multi(session->context, &session->request.op, session->input_descs,
                                    session->input_count, session->outputs, session->output_count,
                                    sizeof *session->outputs);
}

// For an op with no input, a file gives the output its type and shape, unless options do.
static void model_output(struct session *session)
{
    const kiln_op *op = &session->request.op;
    const char *shape = option(session->arguments, OPTION_SHAPE);
    const bool keeps_elements = session->keeps_elements;
    if (session->file_count != (shape ? 0 : 1)) {
        usage_error("%s takes one input%s", op->name, keeps_elements ? "" : " or --shape");
    }
    *session->outputs = shape ? kiln_desc_make(KILN_F32, 0, NULL) : session->inputs[0].array.desc;
    if (shape) {
        parse_shape(shape, session->outputs);
    }
    if (keeps_elements) {
        request_copy_list(&session->request, "before", session->outputs->pad_before);
        request_copy_list(&session->request, "after", session->outputs->pad_after);
    } else if (op->output_type != KILN_NO_TYPE) {
        session->outputs->type = op->output_type;
    }
}

static kiln_status describe_op(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    const struct kiln_op_record *op =
        kiln_context_find_op(session->context, session->request.op.name, session->file_count);
    session->input_count = op && op->input_count == 0 ? 0 : session->file_count;
    const struct kiln_op_rules *rules = op ? kiln_rules_of(op, session->input_count) : NULL;
    if (!rules) {
        // Inference fails for an unknown op, and says why.
        const kiln_status status = infer_output(session);
        return status == KILN_OK ? KILN_UNSUPPORTED : status;
    }
    session->keeps_elements = rules->writes_padding;
    if (option(arguments, OPTION_SHAPE) && (op->input_count > 0 || rules->writes_padding)) {
        usage_error("--shape is only for fill");
    }
    KILN_TRY(request_add_options(arguments, rules, session->inputs[0].array.desc.rank,
                                 &session->request));
    if (op->input_count == 0) {
        model_output(session);
    } else {
        KILN_TRY(infer_output(session));
    }
    const char *quantisation = option(arguments, OPTION_OUT_QUANT);
    const char *type = kiln_type_name(session->outputs->type);
    if (kiln_type_is_quantised(session->outputs->type)
            ? !quantisation && !option(arguments, OPTION_IN_QUANT)
            : quantisation != NULL) {
        usage_error(quantisation ? "the output is %s, which takes no --out-quant"
                                 : "the output is %s, which needs --out-quant STEP:ZERO",
                    type);
    }
    if (quantisation) {
        parse_quantisation(quantisation, "out-quant", session->outputs);
    }
    return KILN_OK;
}

static kiln_status check_numbers(const struct session *session)
{
    const struct kiln_loaded_bundle *loaded = NULL;
    struct kiln_call call;
    KILN_TRY(kiln_call_read(&call, &session->request.op, session->input_descs, session->input_count,
                            session->outputs));
    KILN_TRY(kiln_context_resolve(session->context, &call, &loaded));
    request_check_exact(session->arguments, &session->request, &call);
    return KILN_OK;
}

static size_t count_forms(const struct session *session, const char *name)
{
    size_t count = 0;
    for (size_t bundle = 0; bundle < session->bundle_count; bundle++) {
        const struct kiln_catalog *catalog = &session->bundles[bundle]->catalog;
        for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
            count += kiln_same_word(catalog->pipelines[at].name, name);
        }
    }
    return count;
}

// Only a run finds the outputs' shapes.
static kiln_status check_file_counts(const struct session *session,
                                     const struct kiln_pipeline *pipeline)
{
    KILN_TRY(kiln_pipeline_check_count(pipeline, KILN_PORT_INPUT, session->input_count));
    return kiln_pipeline_check_count(pipeline, KILN_PORT_OUTPUT, session->output_count);
}

static kiln_status describe_pipeline(struct session *session, const struct kiln_catalog *catalog,
                                     const struct kiln_pipeline_record *record)
{
    const struct arguments *arguments = session->arguments;
    struct kiln_pipeline pipeline;
    if (option(arguments, OPTION_SHAPE) || option(arguments, OPTION_OUT_QUANT) ||
        option(arguments, OPTION_PADS) || option(arguments, OPTION_BORDER)) {
        usage_error("%s takes none of --shape, --out-quant, --pads and --border", record->name);
    }
    request_add_by_name(arguments, &session->request);
    KILN_TRY(kiln_pipeline_open(catalog, record, &pipeline));
    for (uint32_t at = 0; at < pipeline.port_count[KILN_PORT_PARAM]; at++) {
        const struct kiln_port *param = &pipeline.ports[KILN_PORT_PARAM][at];
        request_check_param(arguments, &session->request, param->name, (kiln_type)param->type);
    }
    session->suits_runner = !record->is_built_in && count_forms(session, record->name) == 1;
    session->output_ports = pipeline.ports[KILN_PORT_OUTPUT];
    if (pipeline.has_segments && session->suits_runner) {
        return check_file_counts(session, &pipeline);
    }
    return infer_output(session);
}

kiln_status describe_operands(struct session *session)
{
    const struct kiln_loaded_bundle *loaded = NULL;
    const struct kiln_pipeline_record *pipeline = kiln_context_next_pipeline(
        session->context, session->request.op.name, session->file_count, &loaded);
    session->output_count = session->arguments->counts[OPTION_OUTPUT];
    session->input_count = session->file_count;
    for (size_t at = 0; at < session->file_count; at++) {
        session->input_descs[at] = &session->inputs[at].array.desc;
    }
    if (pipeline) {
        return describe_pipeline(session, &loaded->bundle->catalog, pipeline);
    }
    if (session->arguments->other_count > 0) {
        usage_error("unknown option --%s", session->arguments->others->flag);
    }
    if (session->output_count > 1) {
        usage_error("--output may be given 1 time at most, except for a pipeline");
    }
    KILN_TRY(describe_op(session));
    return check_numbers(session);
}
