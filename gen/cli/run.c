#include "cli/commands.h"
#include "cli/run_files.h"
#include "shape/type.h"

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
    size_t input_count; // fill and fill_border read a file, but take no input.
    uint32_t engine;
    kiln_desc output;
    kiln_tensor *tensors[KILN_MAX_INPUTS + 1]; // The output, then the inputs.
};

// It is looked for from the command's own place: where it is installed, then in a build folder.
static kiln_status open_default_bundle(kiln_bundle **bundle)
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
    bool is_served = false;
    do {
        const char *path = arguments->values[OPTION_BUNDLE][session->bundle_count];
        kiln_bundle **bundle = &session->bundles[session->bundle_count];
        KILN_TRY(path ? kiln_bundle_open(path, bundle) : open_default_bundle(bundle));
        const struct kiln_catalog *catalog = &(*bundle)->catalog;
        const struct kiln_op_record *op =
            kiln_catalog_op_in_any_case(catalog, session->request.op.name);
        if (op && !is_served) {
            session->engine = op->engine;
            is_served = kiln_catalog_has_kernels(catalog, op);
        }
    } while (++session->bundle_count < arguments->counts[OPTION_BUNDLE]);
    return KILN_OK;
}

static kiln_status infer_output(struct session *session)
{
    const kiln_desc *inputs[KILN_MAX_INPUTS] = {0};
    for (size_t at = 0; at < session->input_count; at++) {
        inputs[at] = &session->inputs[at].array.desc;
    }
    return kiln_context_infer(session->context, &session->request.op, inputs, session->input_count,
                              &session->output, sizeof session->output);
}

// The file gives the output of fill and fill_border its type and shape, unless options do.
static void model_output(struct session *session)
{
    const kiln_op *op = &session->request.op;
    const char *shape = option(session->arguments, OPTION_SHAPE);
    if (session->file_count != (shape ? 0 : 1)) {
        usage_error("%s takes one input%s", op->name,
                    session->engine == KILN_ENGINE_FILL ? " or --shape" : "");
    }
    session->output = shape ? kiln_desc_make(KILN_F32, 0, NULL) : session->inputs[0].array.desc;
    if (shape) {
        parse_shape(shape, &session->output);
    }
    if (session->engine == KILN_ENGINE_FILL && op->output_type != KILN_NO_TYPE) {
        session->output.type = op->output_type;
    }
    memcpy(session->output.pad_before, op->before, sizeof op->before);
    memcpy(session->output.pad_after, op->after, sizeof op->after);
}

static kiln_status describe_output(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    const bool in_place =
        session->engine == KILN_ENGINE_FILL || session->engine == KILN_ENGINE_FILL_BORDER;
    if (option(arguments, OPTION_SHAPE) && session->engine != KILN_ENGINE_FILL) {
        usage_error("--shape is only for fill");
    }
    KILN_TRY(request_complete(arguments, session->engine, session->inputs[0].array.desc.rank,
                              &session->request));
    session->input_count = in_place ? 0 : session->file_count;
    if (in_place) {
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
        parse_quantisation(quantisation, OPTION_OUT_QUANT, &session->output);
    }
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
    if (session->engine == KILN_ENGINE_FILL_BORDER) {
        KILN_TRY(input_upload(&session->inputs[0], queue, tensors[0]));
    }
    KILN_TRY(kiln_run(queue, &session->request.op, tensors + 1, session->input_count, tensors[0]));
    return output_save(tensors[0], queue, option(session->arguments, OPTION_OUTPUT));
}

static kiln_status run_session(struct session *session)
{
    const struct arguments *arguments = session->arguments;
    request_parse(arguments, &session->request);
    KILN_TRY(open_bundles(session));
    for (size_t at = 0; at < session->file_count; at++) {
        KILN_TRY(
            input_read(arguments->operands[at + 1], &session->request, at, &session->inputs[at]));
    }
    KILN_TRY(open_context(session));
    KILN_TRY(describe_output(session));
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
    .options = {OPTION_OUTPUT,      OPTION_BUNDLE,   OPTION_DEVICE,          OPTION_AXES,
                OPTION_KEEP_DIMS,   OPTION_OUT_TYPE, OPTION_SCALE,           OPTION_OVERFLOW,
                OPTION_ROUND,       OPTION_MODE,     OPTION_VALUE,           OPTION_PADS,
                OPTION_BORDER,      OPTION_PARAM,    OPTION_IN_TYPE,         OPTION_IN_QUANT,
                OPTION_OUT_QUANT,   OPTION_SHAPE,    OPTION_INNERMOST_FIRST, OPTION_TAG,
                OPTION_BAKE_FOLDER, OPTION_RECORD},
    .run = run,
};
