#include "cli/commands.h"
#include "cli/run_session.h"
#include "support/device_filter.h"
#include "support/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// It is looked for from the command's own place: where it is installed, then in a build folder.
static kiln_status open_default_bundle(const struct arguments *arguments, kiln_bundle **bundle)
{
    static const char *const places[] = {KILN_DATA_FROM_BIN "/kiln", "../cache"};
    char folder[PATH_MAX] = "";
    char path[PATH_MAX];
    if (realpath("/proc/self/exe", folder)) {
        *strrchr(folder, '/') = 0;
    }
    for (size_t at = 0; at < KILN_COUNT(places); at++) {
        char *candidate = format_text("%s/%s/default.kiln", folder, places[at]);
        const bool found = realpath(candidate, path);
        free(candidate);
        if (found) {
            protect_input(arguments, path);
            return kiln_bundle_open(path, bundle);
        }
    }
    return KILN_FAIL(KILN_IO_ERROR,
                     "there is no default bundle in %s/%s; name a bundle with --bundle", folder,
                     places[0]);
}

static kiln_status open_bundles(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    do {
        const char *path = arguments->values[OPTION_BUNDLE][session->bundle_count];
        kiln_bundle **bundle = &session->bundles[session->bundle_count];
        KILN_TRY(path ? kiln_bundle_open(path, bundle) : open_default_bundle(arguments, bundle));
    } while (++session->bundle_count < arguments->counts[OPTION_BUNDLE]);
    return KILN_OK;
}

static void report_bake(void *user, const char *message)
{
    (void)user;
    fprintf(stderr, "note: %s\n", message);
}

static kiln_status open_context(struct session *session)
{
    kiln_context_options options = kiln_context_options_make();
    select_device(option(session->arguments, OPTION_DEVICE), &options);
    options.bundles = session->bundles;
    options.bundle_count = session->bundle_count;
    options.tag = option(session->arguments, OPTION_TAG);
    options.bake_folder = option(session->arguments, OPTION_BAKE_FOLDER);
    options.on_bake = report_bake;
    return kiln_context_create(&options, &session->context);
}

static kiln_status record_manifest(const kiln_context *context, const char *path)
{
    size_t length = 0;
    KILN_TRY(kiln_context_get_manifest(context, NULL, 0, &length));
    struct buffer text = {allocate_zeroed(length + 1, 1), length, length + 1};
    kiln_status status =
        kiln_context_get_manifest(context, (char *)text.data, text.capacity, &length);
    status = status == KILN_OK ? buffer_save(&text, path) : status;
    free(text.data);
    return status;
}

static kiln_status upload_inputs(struct session *session, kiln_queue *queue)
{
    for (size_t at = 0; at < session->input_count; at++) {
        KILN_TRY(kiln_tensor_create(session->context, session->input_descs[at],
                                    &session->input_tensors[at]));
        KILN_TRY(input_upload(&session->inputs[at], queue, session->input_tensors[at]));
    }
    return KILN_OK;
}

// Each input and output has a file, so a model's state is passed as ONNX passes it.
static kiln_status run_by_runner(struct session *session)
{
    static kiln_input inputs[KILN_MAX_PORTS];
    const kiln_op *op = &session->request.op;
    kiln_runner_options options = kiln_runner_options_make();
    options.ignores_state = true;
    KILN_TRY(kiln_runner_create(session->context, op->name, &options, &session->runner));
    for (size_t at = 0; at < session->input_count; at++) {
        kiln_input_info input;
        KILN_TRY(kiln_runner_get_input(session->runner, at, &input, sizeof input));
        inputs[at] = kiln_input_tensor(input.name, session->input_tensors[at]);
    }
    KILN_TRY(kiln_runner_run_with(session->runner, inputs, session->input_count, op->attrs,
                                  op->attr_count, op->params, op->param_count));
    for (size_t at = 0; at < session->output_count; at++) {
        KILN_TRY(kiln_runner_get_tensor(session->runner,
                                        kiln_port_alias(&session->output_ports[at]),
                                        &session->output_tensors[at]));
    }
    return KILN_OK;
}

static kiln_status run_by_plan(struct session *session, kiln_queue *queue)
{
    static const kiln_desc *outputs[KILN_MAX_PORTS];
    for (size_t at = 0; at < session->output_count; at++) {
        outputs[at] = &session->outputs[at];
        KILN_TRY(kiln_tensor_create(session->context, outputs[at], &session->output_tensors[at]));
    }
    if (session->keeps_elements) {
        KILN_TRY(input_upload(&session->inputs[0], queue, session->output_tensors[0]));
    }
    KILN_TRY(kiln_plan_create_multi(session->context, &session->request.op, session->input_descs,
                                    session->input_count, outputs, session->output_count,
                                    &session->plan));
    return kiln_plan_run_multi(session->plan, queue, session->input_tensors, session->input_count,
                               session->output_tensors, session->output_count);
}

// To the path, or else to what the command prints.
static kiln_status write_trace(const kiln_trace *trace, kiln_trace_format format, const char *path)
{
    size_t length = 0;
    KILN_TRY(kiln_trace_get_text(trace, format, NULL, 0, &length));
    struct buffer text = {allocate_zeroed(length + 1, 1), length, length + 1};
    kiln_status status =
        kiln_trace_get_text(trace, format, (char *)text.data, text.capacity, &length);
    status = status == KILN_OK && path ? buffer_save(&text, path) : status;
    fputs(path ? "" : (const char *)text.data, stdout);
    free(text.data);
    return status;
}

// It times a second run, since a driver may finish loading a kernel in its first.
static kiln_status trace(struct session *session, kiln_queue *queue)
{
    const bool prints = option(session->arguments, OPTION_TRACE);
    const char *path = option(session->arguments, OPTION_TRACE_FILE);
    if (!prints && !path) {
        return KILN_OK;
    }
    KILN_TRY(session->runner ? kiln_runner_trace(session->runner, &session->trace)
                             : kiln_plan_trace(session->plan, queue, session->input_tensors,
                                               session->input_count, session->output_tensors,
                                               session->output_count, &session->trace));
    KILN_TRY(prints ? write_trace(session->trace, KILN_TRACE_TABLE, NULL) : KILN_OK);
    return path ? write_trace(session->trace, KILN_TRACE_CHROME, path) : KILN_OK;
}

static kiln_status execute(struct session *session)
{
    const char *const *paths = session->arguments->values[OPTION_OUTPUT];
    kiln_queue *queue = NULL;
    KILN_TRY(kiln_context_get_queue(session->context, &queue));
    KILN_TRY(upload_inputs(session, queue));
    KILN_TRY(session->suits_runner ? run_by_runner(session) : run_by_plan(session, queue));
    KILN_TRY(trace(session, queue));
    for (size_t at = 0; at < session->output_count; at++) {
        KILN_TRY(output_save(session->output_tensors[at], queue, paths[at]));
        if (session->output_count > 1) {
            kiln_desc desc;
            KILN_TRY(kiln_tensor_get_desc(session->output_tensors[at], &desc, sizeof desc));
            printf("%s: %s, %s %s\n", paths[at], session->output_ports[at].name,
                   kiln_type_name(desc.type), KILN_SHAPE(desc));
        }
    }
    return KILN_OK;
}

// Otherwise one output could replace an input before another turns out to be unwritable.
static kiln_status check_outputs(const struct arguments *arguments)
{
    static const enum option_id later[] = {OPTION_OUTPUT, OPTION_RECORD, OPTION_TRACE_FILE};
    for (const enum option_id *id = later; id < later + KILN_COUNT(later); id++) {
        for (size_t at = *id == OPTION_OUTPUT; at < arguments->counts[*id]; at++) {
            KILN_TRY(output_check(arguments->values[*id][at]));
        }
    }
    return KILN_OK;
}

static kiln_status run_session(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    request_parse(arguments, &session->request);
    KILN_TRY(check_outputs(arguments));
    KILN_TRY(open_bundles(session));
    for (size_t at = 0; at < session->file_count; at++) {
        KILN_TRY(
            input_read(arguments->operands[at + 1], &session->request, at, &session->inputs[at]));
    }
    KILN_TRY(open_context(session));
    KILN_TRY(describe_operands(session));
    KILN_TRY(execute(session));
    return option(arguments, OPTION_RECORD)
               ? record_manifest(session->context, option(arguments, OPTION_RECORD))
               : KILN_OK;
}

#define DESTROY(kind, handle) ((handle) ? kiln_##kind##_destroy(handle) : KILN_OK)

static kiln_status run(const struct arguments *arguments)
{
    static struct session session;
    session.arguments = arguments;
    session.file_count = arguments->operand_count - 1;
    const kiln_status status = run_session(&session);
    DESTROY(trace, session.trace);
    DESTROY(plan, session.plan);
    for (size_t at = 0; at < KILN_MAX_PORTS; at++) {
        DESTROY(tensor, session.input_tensors[at]);
        DESTROY(tensor, session.runner ? NULL : session.output_tensors[at]);
        DESTROY(bundle, session.bundles[at]);
        free(session.inputs[at].file.data);
    }
    DESTROY(runner, session.runner);
    DESTROY(context, session.context);
    return status;
}

const struct command run_command = {
    .name = "run",
    .synopsis = "OP IN.npy... -o OUT.npy",
    .summary = "Run one op or pipeline on NumPy files.",
    .least_operands = 1,
    .most_operands = 1 + KILN_MAX_PORTS,
    .many_outputs = true,
    .takes_op_options = true,
    .may_replace_operand = true,
    .options = OPTIONS(OPTION_OUTPUT, OPTION_BUNDLE, OPTION_DEVICE, OPTION_OUT_TYPE, OPTION_PADS,
                       OPTION_BORDER, OPTION_PARAM, OPTION_IN_TYPE, OPTION_IN_QUANT,
                       OPTION_OUT_QUANT, OPTION_SHAPE, OPTION_TAG, OPTION_BAKE_FOLDER,
                       OPTION_RECORD, OPTION_TRACE, OPTION_TRACE_FILE),
    .run = run,
};
