#include "cli/commands.h"
#include "cli/run_files.h"
#include "context/resolve.h"
#include "engines/table.h"
#include "support/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct session {
    const struct arguments *arguments;
    struct request request;
    kiln_bundle *bundles[MAX_REPEATS];
    size_t bundle_count;
    kiln_context *context;
    struct input inputs[KILN_MAX_INPUTS];
    size_t file_count;
    size_t input_count; // An op that takes no input may read a file all the same.
    const struct kiln_op_rules *rules;
    kiln_desc output;
    kiln_tensor *tensors[KILN_MAX_INPUTS + 1]; // The output, then the inputs.
};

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

static void list_inputs(const struct session *session, const kiln_desc **inputs)
{
    for (size_t at = 0; at < session->input_count; at++) {
        inputs[at] = &session->inputs[at].array.desc;
    }
}

static kiln_status infer_output(struct session *session)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    list_inputs(session, inputs);
    return kiln_context_infer(session->context, &session->request.op, inputs, session->input_count,
                              &session->output, sizeof session->output);
}

// For an op with no input, a file gives the output its type and shape, unless options do.
static void model_output(struct session *session)
{
    const kiln_op *op = &session->request.op;
    const char *shape = option(session->arguments, OPTION_SHAPE);
    const bool keeps_elements = session->rules->writes_padding;
    if (session->file_count != (shape ? 0 : 1)) {
        usage_error("%s takes one input%s", op->name, keeps_elements ? "" : " or --shape");
    }
    session->output = shape ? kiln_desc_make(KILN_F32, 0, NULL) : session->inputs[0].array.desc;
    if (shape) {
        parse_shape(shape, &session->output);
    }
    if (keeps_elements) {
        request_copy_list(&session->request, "before", session->output.pad_before);
        request_copy_list(&session->request, "after", session->output.pad_after);
    } else if (op->output_type != KILN_NO_TYPE) {
        session->output.type = op->output_type;
    }
}

static kiln_status describe_output(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    const struct kiln_op_record *op =
        kiln_context_find_op(session->context, session->request.op.name, session->file_count);
    session->input_count = op && op->input_count == 0 ? 0 : session->file_count;
    session->rules = op ? kiln_rules_of(op, session->input_count) : NULL;
    if (!session->rules) {
        // Inference fails for an unknown op, and says why.
        const kiln_status status = infer_output(session);
        return status == KILN_OK ? KILN_UNSUPPORTED : status;
    }
    if (option(arguments, OPTION_SHAPE) &&
        (op->input_count > 0 || session->rules->writes_padding)) {
        usage_error("--shape is only for fill");
    }
    KILN_TRY(request_add_options(arguments, session->rules, session->inputs[0].array.desc.rank,
                                 &session->request));
    if (op->input_count == 0) {
        model_output(session);
    } else {
        KILN_TRY(infer_output(session));
    }
    const char *quantisation = option(arguments, OPTION_OUT_QUANT);
    const char *type = kiln_type_name(session->output.type);
    if (kiln_type_is_quantised(session->output.type)
            ? !quantisation && !option(arguments, OPTION_IN_QUANT)
            : quantisation != NULL) {
        usage_error(quantisation ? "the output is %s, which takes no --out-quant"
                                 : "the output is %s, which needs --out-quant STEP:ZERO",
                    type);
    }
    if (quantisation) {
        parse_quantisation(quantisation, "out-quant", &session->output);
    }
    return KILN_OK;
}

static kiln_status check_numbers(const struct session *session)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    const struct kiln_shelf *shelf = NULL;
    struct kiln_call call;
    list_inputs(session, inputs);
    KILN_TRY(kiln_call_read(&call, &session->request.op, inputs, session->input_count,
                            &session->output));
    KILN_TRY(kiln_context_resolve(session->context, &call, &shelf));
    request_check_exact(session->arguments, &session->request, &call);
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

static kiln_status execute(struct session *session)
{
    kiln_queue *queue = NULL;
    kiln_tensor **tensors = session->tensors;
    KILN_TRY(kiln_context_get_queue(session->context, &queue));
    KILN_TRY(kiln_tensor_create(session->context, &session->output, &tensors[0]));
    for (size_t at = 0; at < session->input_count; at++) {
        KILN_TRY(kiln_tensor_create(session->context, &session->inputs[at].array.desc,
                                    &tensors[at + 1]));
        KILN_TRY(input_upload(&session->inputs[at], queue, tensors[at + 1]));
    }
    if (session->rules->writes_padding) {
        KILN_TRY(input_upload(&session->inputs[0], queue, tensors[0]));
    }
    KILN_TRY(kiln_run(queue, &session->request.op, tensors + 1, session->input_count, tensors[0]));
    return output_save(tensors[0], queue, option(session->arguments, OPTION_OUTPUT));
}

static kiln_status run_session(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    request_parse(arguments, &session->request);
    // Otherwise the output could replace an input before the record turns out to be unwritable.
    KILN_TRY(option(arguments, OPTION_RECORD) ? output_check(option(arguments, OPTION_RECORD))
                                              : KILN_OK);
    KILN_TRY(open_bundles(session));
    for (size_t at = 0; at < session->file_count; at++) {
        KILN_TRY(
            input_read(arguments->operands[at + 1], &session->request, at, &session->inputs[at]));
    }
    KILN_TRY(open_context(session));
    KILN_TRY(describe_output(session));
    KILN_TRY(check_numbers(session));
    KILN_TRY(execute(session));
    return option(arguments, OPTION_RECORD)
               ? record_manifest(session->context, option(arguments, OPTION_RECORD))
               : KILN_OK;
}

static kiln_status run(const struct arguments *arguments)
{
    static struct session session;
    session = (struct session){.arguments = arguments, .file_count = arguments->operand_count - 1};
    const kiln_status status = run_session(&session);
    for (size_t at = 0; at <= session.file_count; at++) {
        if (session.tensors[at]) {
            kiln_tensor_destroy(session.tensors[at]);
        }
        free(at < session.file_count ? session.inputs[at].file.data : NULL);
    }
    if (session.context) {
        kiln_context_destroy(session.context);
    }
    for (size_t at = 0; at < session.bundle_count; at++) {
        kiln_bundle_destroy(session.bundles[at]);
    }
    return status;
}

const struct command run_command = {
    .name = "run",
    .synopsis = "OP IN.npy... -o OUT.npy",
    .summary = "Run one op on NumPy files.",
    .least_operands = 1,
    .most_operands = 1 + KILN_MAX_INPUTS,
    .takes_op_options = true,
    .may_replace_operand = true,
    .options =
        OPTIONS(OPTION_OUTPUT, OPTION_BUNDLE, OPTION_DEVICE, OPTION_OUT_TYPE, OPTION_PADS,
                OPTION_BORDER, OPTION_PARAM, OPTION_IN_TYPE, OPTION_IN_QUANT, OPTION_OUT_QUANT,
                OPTION_SHAPE, OPTION_TAG, OPTION_BAKE_FOLDER, OPTION_RECORD),
    .run = run,
};
