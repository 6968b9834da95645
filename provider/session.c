// The provider of one session: its options, and the nodes that it claims.
#include "provider.h"
#include "support/device_filter.h"

#define OPTION_PREFIX "ep.kilnexecutionprovider."

struct session {
    OrtEp provider;
    const OrtLogger *logger;
    OrtKeyValuePairs *entries; // They own the options' texts.
    kiln_context_options options;
    const char *check_folder;
    struct loaded *bundles;
};

static const char *provider_name(const OrtEp *provider)
{
    (void)provider;
    return PROVIDER_NAME;
}

static OrtStatus *claim_if_ours(const OrtNode *node, OrtEpGraphSupportInfo *support)
{
    const char *op = NULL;
    char *source = NULL;
    TRY(ort->Node_GetOperatorType(node, &op));
    if (strcmp(op, "EPContext") != 0) {
        return NULL;
    }
    OrtStatus *status = read_text(node, "source", &source);
    if (!status && strcmp(source, PROVIDER_NAME) == 0) {
        const OrtNodeFusionOptions options = {API_VERSION, .drop_constant_initializers = false};
        status = ort->GetEpApi()->EpGraphSupportInfo_AddNodesToFuse(support, &node, 1, &options);
    }
    free(source);
    return status;
}

static OrtStatus *claim(OrtEp *provider, const OrtGraph *graph, OrtEpGraphSupportInfo *support)
{
    (void)provider;
    size_t count = 0;
    TRY(ort->Graph_GetNumNodes(graph, &count));
    const OrtNode **nodes = calloc(count + 1, sizeof(OrtNode *));
    OrtStatus *status = nodes ? ort->Graph_GetNodes(graph, nodes, count) : no_memory();
    for (size_t at = 0; nodes && !status && at < count; at++) {
        status = claim_if_ours(nodes[at], support);
    }
    free(nodes);
    return status;
}

static OrtStatus *load_if_main(struct session *session, const OrtGraph *graph)
{
    const OrtNode *node = NULL;
    const char *model = NULL;
    bool is_main = false;
    TRY(ort->Graph_GetNodes(graph, &node, 1));
    TRY(read_flag(node, "main_context", &is_main));
    if (!is_main) {
        return NULL;
    }
    TRY(ort->Graph_GetModelPath(graph, &model));
    model = *model ? model : ort->GetKeyValue(session->entries, "ep.context_file_path");
    struct loaded *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        return no_memory();
    }
    loaded->next = session->bundles;
    session->bundles = loaded;
    return bundle_load(loaded, node, model ? model : "", session->options);
}

static OrtStatus *check_answers(kiln_context *context, const OrtNode *node, const char *folder)
{
    char *pipeline = NULL;
    OrtStatus *status = read_text(node, "partition_name", &pipeline);
    status = status ? status : from_kiln(kiln_context_check_answers(context, pipeline, folder));
    free(pipeline);
    return status;
}

static OrtStatus *create_part(const struct session *session, const OrtGraph *graph,
                              const OrtNode *fused, OrtNodeComputeInfo **part)
{
    const OrtNode *node = NULL;
    char *name = NULL;
    TRY(ort->Graph_GetNodes(graph, &node, 1));
    OrtStatus *status = read_text(node, "notes", &name);
    const struct loaded *loaded = session->bundles;
    while (!status && loaded && strcmp(loaded->name, name) != 0) {
        loaded = loaded->next;
    }
    free(name);
    TRY(status);
    if (!loaded) {
        return fail(ORT_INVALID_GRAPH, "the model lacks the node that has its bundle");
    }
    TRY(session->check_folder ? check_answers(loaded->context, node, session->check_folder) : NULL);
    return part_create(loaded->context, node, fused, part);
}

static void release_parts(OrtEp *provider, OrtNodeComputeInfo **parts, size_t count)
{
    (void)provider;
    for (size_t at = 0; at < count; at++) {
        part_free(parts[at]);
        parts[at] = NULL;
    }
}

static OrtStatus *compile(OrtEp *provider, const OrtGraph **graphs, const OrtNode **fused,
                          size_t count, OrtNodeComputeInfo **parts, OrtNode **contexts)
{
    (void)contexts;
    struct session *session = (struct session *)provider;
    for (size_t at = 0; at < count; at++) {
        TRY(load_if_main(session, graphs[at]));
    }
    for (size_t at = 0; at < count; at++) {
        parts[at] = NULL;
        OrtStatus *status = create_part(session, graphs[at], fused[at], &parts[at]);
        if (status) {
            release_parts(provider, parts, at + 1);
            return status;
        }
    }
    return NULL;
}

static void log_bake(void *user, const char *message)
{
    const struct session *session = user;
    ort->ReleaseStatus(ort->Logger_LogMessage(session->logger, ORT_LOGGING_LEVEL_INFO, message,
                                              __FILE__, __LINE__, "Kiln"));
}

static OrtStatus *set_option(struct session *session, const char *name, const char *value)
{
    kiln_context_options *options = &session->options;
    value = *value ? value : NULL;
    if (strcmp(name, "device") == 0) {
        select_device(value, options);
    } else if (strcmp(name, "tag") == 0) {
        options->tag = value;
    } else if (strcmp(name, "bake_folder") == 0) {
        options->bake_folder = value;
    } else if (strcmp(name, "check_folder") == 0) {
        session->check_folder = value;
    } else {
        return fail(
            ORT_INVALID_ARGUMENT,
            "there is no option \"%s\"; there are device, tag, bake_folder and check_folder", name);
    }
    return NULL;
}

static OrtStatus *read_options(struct session *session, const OrtSessionOptions *given)
{
    const char *const *keys = NULL;
    const char *const *values = NULL;
    size_t count = 0;
    TRY(ort->GetSessionOptionsConfigEntries(given, &session->entries));
    ort->GetKeyValuePairs(session->entries, &keys, &values, &count);
    for (size_t at = 0; at < count; at++) {
        if (strncmp(keys[at], OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0) {
            TRY(set_option(session, keys[at] + strlen(OPTION_PREFIX), values[at]));
        }
    }
    return NULL;
}

OrtStatus *session_create(const OrtSessionOptions *options, const OrtLogger *logger, OrtEp **made)
{
    struct session *session = malloc(sizeof *session);
    if (!session) {
        return no_memory();
    }
    *session = (struct session){.provider = {.ort_version_supported = API_VERSION,
                                             .GetName = provider_name,
                                             .GetCapability = claim,
                                             .Compile = compile,
                                             .ReleaseNodeComputeInfos = release_parts},
                                .logger = logger,
                                .options = kiln_context_options_make()};
    session->options.on_bake = log_bake;
    session->options.on_bake_user = session;
    OrtStatus *status = read_options(session, options);
    if (status) {
        session_free(&session->provider);
        return status;
    }
    *made = &session->provider;
    return NULL;
}

void session_free(OrtEp *provider)
{
    struct session *session = (struct session *)provider;
    bundles_free(session->bundles);
    ort->ReleaseKeyValuePairs(session->entries);
    free(session);
}
