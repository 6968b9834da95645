#include "cli/commands.h"
#include "engines/table.h"

#include <cJSON.h>
#include <inttypes.h>
#include <kiln/type.h>
#include <stdio.h>
#include <stdlib.h>

static const char *name_in(const char *const *names, size_t count, uint32_t value)
{
    return value < count ? names[value] : "unknown";
}

static const char *type_name(uint64_t type)
{
    const char *name = kiln_type_name((kiln_type)(type & 0xff));
    return name ? name : "unknown";
}

static cJSON *append_object(cJSON *list)
{
    cJSON *object = allocated(cJSON_CreateObject());
    cJSON_AddItemToArray(list, object);
    return object;
}

static void describe_signature(cJSON *object, const struct kiln_catalog *catalog,
                               const struct kiln_signature *signature)
{
    cJSON *inputs = cJSON_AddArrayToObject(object, "inputs");
    for (uint64_t rest = signature->inputs; rest != 0; rest >>= 8) {
        cJSON_AddItemToArray(inputs, cJSON_CreateString(type_name(rest)));
    }
    cJSON_AddStringToObject(object, "output", type_name(signature->output));
    cJSON_AddBoolToObject(object, "default", signature->is_default != 0);
    cJSON *params = cJSON_AddObjectToObject(object, "params");
    for (uint32_t at = 0; at < signature->param_count; at++) {
        const struct kiln_param_record *param = &catalog->params[signature->first_param + at];
        cJSON_AddStringToObject(params, param->name, type_name(param->type));
    }
}

static void describe_options(cJSON *object, const struct kiln_op_rules *rules)
{
    for (const struct kiln_option *row = rules ? rules->options : NULL; row && row->name; row++) {
        cJSON *described = cJSON_AddObjectToObject(object, row->name);
        cJSON_AddStringToObject(described, "help", row->help);
        cJSON *words = row->words ? cJSON_AddArrayToObject(described, "words") : NULL;
        for (const char *const *word = row->words; word && *word; word++) {
            cJSON_AddItemToArray(words, cJSON_CreateString(*word));
        }
    }
}

static void describe_op(cJSON *object, const struct kiln_catalog *catalog,
                        const struct kiln_op_record *op)
{
    const struct kiln_op_rules *rules = kiln_rules_of(op, op->input_count);
    size_t count = 0;
    const struct kiln_signature *signatures = kiln_catalog_signatures(catalog, op->name, &count);
    cJSON_AddStringToObject(object, "name", op->name);
    cJSON_AddStringToObject(object, "engine", rules ? rules->name : "unknown");
    describe_options(cJSON_AddObjectToObject(object, "options"), rules);
    cJSON *list = cJSON_AddArrayToObject(object, "signatures");
    for (size_t at = 0; at < count; at++) {
        if (*signatures[at].family) {
            describe_signature(append_object(list), catalog, &signatures[at]);
        }
    }
}

static void describe_ops(cJSON *list, const struct kiln_catalog *catalog)
{
    for (uint32_t at = 0; at < catalog->count[KILN_OPS]; at++) {
        if (kiln_catalog_has_kernels(catalog, &catalog->ops[at]) &&
            !kiln_op_is_fused(&catalog->ops[at])) {
            describe_op(append_object(list), catalog, &catalog->ops[at]);
        }
    }
}

static void describe_for_runners(cJSON *object, const struct kiln_pipeline *pipeline)
{
    static const char *const kinds[] = {"", "mask", "positions", "kept", "recurrent", "cache"};
    static const char *const keys[] = {"input_aliases", "output_aliases"};
    for (enum kiln_port_role role = KILN_PORT_INPUT; role <= KILN_PORT_OUTPUT; role++) {
        cJSON *aliases = cJSON_AddObjectToObject(object, keys[role]);
        for (uint32_t at = 0; at < pipeline->port_count[role]; at++) {
            const struct kiln_port *port = &pipeline->ports[role][at];
            if (*port->words) {
                cJSON_AddStringToObject(aliases, port->name, port->words);
            }
        }
    }
    cJSON *state = cJSON_AddObjectToObject(object, "state");
    cJSON *defaults = cJSON_AddObjectToObject(object, "defaults");
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_INPUT]; at++) {
        const struct kiln_port *port = &pipeline->ports[KILN_PORT_INPUT][at];
        if (port->input_kind != KILN_INPUT_PLAIN) {
            cJSON_AddStringToObject(port->input_kind >= KILN_INPUT_KEPT ? state : defaults,
                                    port->name, kinds[port->input_kind]);
        }
    }
    cJSON *metadata = cJSON_AddObjectToObject(object, "metadata");
    const size_t count = kiln_metadata_count(pipeline);
    for (size_t at = 0; at < count; at++) {
        cJSON_AddStringToObject(metadata, pipeline->attributes[at].name,
                                pipeline->attributes[at].word);
    }
}

static kiln_status describe_pipeline(cJSON *object, const struct kiln_catalog *catalog,
                                     const struct kiln_pipeline_record *record)
{
    static const char *const roles[KILN_PORT_ROLES] = {"inputs", "outputs", "params", "sizes"};
    struct kiln_pipeline pipeline;
    double weight_bytes = 0;
    cJSON_AddStringToObject(object, "name", record->name);
    cJSON_AddStringToObject(object, "help", record->help);
    KILN_TRY(kiln_pipeline_open(catalog, record, &pipeline));
    for (size_t role = 0; role < KILN_PORT_ROLES; role++) {
        cJSON *list = cJSON_AddArrayToObject(object, roles[role]);
        for (uint32_t at = 0; at < pipeline.port_count[role]; at++) {
            cJSON_AddItemToArray(list, cJSON_CreateString(pipeline.ports[role][at].spelling));
        }
    }
    describe_for_runners(object, &pipeline);
    size_t count = 0;
    const struct kiln_answer_record *answers =
        kiln_catalog_rows_of(catalog, KILN_ANSWERS, record->name, &count);
    cJSON *answered = cJSON_AddArrayToObject(object, "answers");
    count = kiln_has_answers(catalog, record) ? count : 0;
    for (size_t at = 0; at < count && answers[at].step == answers->step; at++) {
        cJSON_AddItemToArray(answered, cJSON_CreateString(answers[at].name));
    }
    for (uint32_t at = 0; at < record->count[KILN_PART_PIECES]; at++) {
        weight_bytes += (double)catalog->blobs[pipeline.pieces[at].blob].size;
    }
    cJSON_AddNumberToObject(object, "nodes", record->count[KILN_PART_NODES]);
    cJSON_AddNumberToObject(object, "weight_bytes", weight_bytes);
    return KILN_OK;
}

static void describe_target(cJSON *object, const struct kiln_catalog *catalog, uint32_t target)
{
    static const char *const kinds[] = {"binary", "source"};
    static const char *const contents[] = {"source", "driver binary", "machine code"};
    cJSON_AddStringToObject(object, "kind",
                            name_in(kinds, KILN_COUNT(kinds), catalog->targets[target].kind));
    cJSON_AddStringToObject(object, "profile", catalog->targets[target].profile);
    cJSON *identity = cJSON_AddObjectToObject(object, "identity");
    for (uint32_t at = 0; at < catalog->count[KILN_KEYS]; at++) {
        if (catalog->keys[at].target == target) {
            cJSON_AddStringToObject(identity, catalog->keys[at].name, catalog->keys[at].value);
        }
    }
    cJSON *programs = cJSON_AddArrayToObject(object, "programs");
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        const struct kiln_program *program = &catalog->programs[at];
        const struct kiln_blob *blob = &catalog->blobs[program->blob];
        if (program->target == target) {
            cJSON *described = append_object(programs);
            cJSON_AddStringToObject(described, "name", program->name);
            cJSON_AddStringToObject(described, "content",
                                    name_in(contents, KILN_COUNT(contents), blob->kind));
            cJSON_AddNumberToObject(described, "blob", program->blob);
            cJSON_AddNumberToObject(described, "bytes", (double)blob->size);
            cJSON_AddNumberToObject(described, "stored_bytes", (double)blob->stored_size);
        }
    }
    cJSON *kernels = cJSON_AddArrayToObject(object, "kernels");
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *kernel = &catalog->kernels[at];
        if (kernel->target == target) {
            cJSON *described = append_object(kernels);
            cJSON_AddStringToObject(described, "name", kernel->name);
            cJSON_AddStringToObject(described, "strategy", kernel->strategy);
            cJSON_AddNumberToObject(described, "revision", kernel->revision);
            cJSON_AddNumberToObject(described, "lanes", kernel->lanes);
            cJSON_AddNumberToObject(described, "group", catalog->programs[kernel->program].group);
            cJSON_AddStringToObject(described, "program", catalog->programs[kernel->program].name);
        }
    }
}

static const char *text_of(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

static void print_op(const cJSON *op)
{
    enum { MARGIN = 22, WIDTH = 88 };
    int column = printf("  %-*s", MARGIN - 2, text_of(op, "name"));
    for (const cJSON *signature = cJSON_GetObjectItem(op, "signatures")->child; signature;
         signature = signature->next) {
        column = column > WIDTH ? printf("\n%*s", MARGIN, "") : column;
        column += printf(" ");
        for (const cJSON *input = cJSON_GetObjectItem(signature, "inputs")->child; input;
             input = input->next) {
            column += printf("%s%s", input->valuestring, input->next ? "," : "->");
        }
        column += printf("%s", text_of(signature, "output"));
    }
    printf("\n");
}

// A model's text may be long, or hold control characters.
static void print_quoted(const char *text)
{
    enum { LONGEST = 60 };
    cJSON *string = cJSON_CreateString(text);
    char *quoted = cJSON_PrintUnformatted(string);
    int length = (int)kiln_min((int64_t)strlen(quoted), LONGEST);
    while ((quoted[length] & 0xc0) == 0x80) {
        length--;
    }
    printf("%.*s%s", length, quoted, quoted[length] ? "..." : "");
    free(quoted);
    cJSON_Delete(string);
}

static void print_pipeline(const cJSON *pipeline)
{
    printf("\npipeline %s: %.0f nodes, %.0f bytes of constants\n", text_of(pipeline, "name"),
           cJSON_GetNumberValue(cJSON_GetObjectItem(pipeline, "nodes")),
           cJSON_GetNumberValue(cJSON_GetObjectItem(pipeline, "weight_bytes")));
    for (const cJSON *list = pipeline->child; list; list = list->next) {
        for (const cJSON *port = list->child; port; port = port->next) {
            printf("  %-20s %s", port == list->child ? list->string : "",
                   port->string ? "" : port->valuestring);
            if (port->string) {
                print_quoted(port->string);
                printf(": ");
                print_quoted(port->valuestring);
            }
            printf("\n");
        }
    }
}

static void print_summary(const kiln_bundle *bundle, const cJSON *root)
{
    printf("%s: format %d, %" PRIu64 " bytes\n\nops\n", bundle->name, KILN_FORMAT_VERSION,
           bundle->size);
    for (const cJSON *op = cJSON_GetObjectItem(root, "ops")->child; op; op = op->next) {
        print_op(op);
    }
    for (const cJSON *pipeline = cJSON_GetObjectItem(root, "pipelines")->child; pipeline;
         pipeline = pipeline->next) {
        print_pipeline(pipeline);
    }
    for (const cJSON *target = cJSON_GetObjectItem(root, "targets")->child; target;
         target = target->next) {
        printf("\n%s, profile %s: %d kernels in %d programs\n", text_of(target, "kind"),
               text_of(target, "profile"),
               cJSON_GetArraySize(cJSON_GetObjectItem(target, "kernels")),
               cJSON_GetArraySize(cJSON_GetObjectItem(target, "programs")));
        for (const cJSON *key = cJSON_GetObjectItem(target, "identity")->child; key;
             key = key->next) {
            printf("  %-20s %s\n", key->string, *key->valuestring ? key->valuestring : "(none)");
        }
    }
}

static void *json_allocate(size_t size)
{
    return allocated(malloc(size));
}

static kiln_status print_description(const kiln_bundle *bundle, bool as_json)
{
    kiln_status status = KILN_OK;
    cJSON_InitHooks(&(cJSON_Hooks){json_allocate, free});
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "format", KILN_FORMAT_VERSION);
    cJSON_AddNumberToObject(root, "bytes", (double)bundle->size);
    describe_ops(cJSON_AddArrayToObject(root, "ops"), &bundle->catalog);
    cJSON *pipelines = cJSON_AddArrayToObject(root, "pipelines");
    for (uint32_t at = 0; status == KILN_OK && at < bundle->catalog.count[KILN_PIPELINES]; at++) {
        const struct kiln_pipeline_record *record = &bundle->catalog.pipelines[at];
        if (!kiln_pipeline_is_body(record)) {
            status = describe_pipeline(append_object(pipelines), &bundle->catalog, record);
        }
    }
    cJSON *targets = cJSON_AddArrayToObject(root, "targets");
    for (uint32_t target = 0; target < bundle->catalog.count[KILN_TARGETS]; target++) {
        describe_target(append_object(targets), &bundle->catalog, target);
    }
    if (status == KILN_OK && as_json) {
        char *text = cJSON_Print(root);
        puts(text);
        free(text);
    } else if (status == KILN_OK) {
        print_summary(bundle, root);
    }
    cJSON_Delete(root);
    return status;
}

static kiln_status inspect(const struct arguments *arguments)
{
    const char *graph = option(arguments, OPTION_GRAPH);
    kiln_bundle *bundle = NULL;
    if (graph && option(arguments, OPTION_JSON)) {
        usage_error("give --json or --graph, not both");
    }
    KILN_TRY(kiln_bundle_open(arguments->operands[0], &bundle));
    const kiln_status status = graph ? print_graph(bundle, graph)
                                     : print_description(bundle, option(arguments, OPTION_JSON));
    kiln_bundle_destroy(bundle);
    return status;
}

const struct command inspect_command = {
    .name = "inspect",
    .synopsis = "app.kiln [--json | --graph PIPELINE]",
    .summary = "Show a bundle's ops and pipelines, and the devices that it serves.",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS(OPTION_JSON, OPTION_GRAPH),
    .run = inspect,
};
