// Turns a compiler's log into one line about the manifest or the template at fault.
#include "bake/log.h"
#include "cli/commands.h"
#include "engines/table.h"
#include "generate/generator.h"

#include <stdio.h>
#include <stdlib.h>

// NVIDIA's compiler and Oclgrind pass over #line marks, and count the source's own lines. The mark
// that they passed over is then the line before the one that they name.
static void report_at(const char *source, const char *file, long line, const char *cause)
{
    static const char directive[] = "#line ";
    char *quoted = format_text("\"%s\"\n", file);
    const char *mark = strstr(source, quoted) ? NULL : source;
    for (long at = 2; mark && at < line; at++) {
        mark = strchr(mark, '\n') ? strchr(mark, '\n') + 1 : NULL;
    }
    if (mark && strncmp(mark, directive, strlen(directive)) == 0) {
        const char *name = strchr(mark, '"') + 1;
        kiln_set_error("%.*s:%ld: %s", (int)strcspn(name, "\""), name,
                       strtol(mark + strlen(directive), NULL, 10), cause);
    } else {
        kiln_set_error("%s:%ld: %s", file, line, cause);
    }
    free(quoted);
}

// Gives the log's first error as "file:line: cause".
static void keep_first_error(const char *source)
{
    struct logged_error first;
    if (find_first_error(kiln_last_error(), &first)) {
        report_at(source, first.file, first.line, first.cause);
    }
    free(first.text);
}

static void explain_error(void)
{
    const char *error = kiln_last_error();
    const char *check = strstr(error, "'expression_is_integer'"); // From templates/reduce/own.lua.
    if (check) {
        kiln_set_error("%.*sthe expression gives a float, so an integer output would truncate "
                       "every term; use a float output, or cast the expression",
                       (int)(check - error), error);
    } else if (strstr(error, "is ambiguous")) {
        kiln_set_error("%s\nNo version of that function takes these types. Make the arguments "
                       "match one: max(x, 0.0f), fabs(x), min((int)n, 10), sqrt((float)n)",
                       error);
    }
}

// Sources carry no #line marks, so that they read well and so that moving a manifest's lines
// recompiles nothing. A program that fails is made again with them, to name the line at fault.
void locate_mistake(struct generator *generator, const struct baking *failed)
{
    char *message = format_text("%s", kiln_last_error());
    struct bake_settings settings = *failed->settings;
    settings.cache = NULL;
    settings.is_strict = true;
    struct draft located = {0};
    struct baking again = {
        .source = &located, .destination = failed->destination, .settings = &settings};
    if (generator_expand(generator, failed->failed->target, failed->failed->name, &located, 0) ==
            KILN_OK &&
        baking_run(&again, ALL_TARGETS) == KILN_COMPILE_ERROR) {
        keep_first_error((const char *)located.stored[again.failed->blob]);
        explain_error();
    } else {
        kiln_set_error("%s", message);
    }
    baking_free(&again);
    draft_free(&located);
    free(message);
}

static bool is_own_general(const struct kiln_catalog *catalog, const struct kiln_kernel *kernel)
{
    const struct kiln_strategy *strategy = kiln_strategy_of(kernel);
    for (uint32_t op = 0;
         strategy && strategy->always && !strategy->finishes && op < catalog->count[KILN_OPS];
         op++) {
        for (uint32_t at = 0;
             !kiln_op_is_built_in(&catalog->ops[op]) && at < catalog->count[KILN_SIGNATURES];
             at++) {
            const struct kiln_signature *signature = &catalog->signatures[at];
            if (kiln_kernel_serves(kernel, signature) &&
                strcmp(signature->op, catalog->ops[op].name) == 0) {
                return true;
            }
        }
    }
    return false;
}

// One program for each of the users' signatures.
static void list_own_programs(const struct draft *source, uint32_t target, struct draft *own)
{
    const struct kiln_catalog *catalog = &source->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *kernel = &catalog->kernels[at];
        if (kernel->target == target && is_own_general(catalog, kernel)) {
            struct kiln_program program = catalog->programs[kernel->program];
            struct kiln_kernel copy = *kernel;
            program.blob =
                draft_add_blob(own, &catalog->blobs[program.blob], source->stored[program.blob]);
            program.origin = NULL;
            copy.program = draft_add(own, KILN_PROGRAMS, &program);
            draft_add(own, KILN_KERNELS, &copy);
        }
    }
}

static bool has_own_ops(const struct kiln_catalog *catalog)
{
    bool found = false;
    for (uint32_t at = 0; at < catalog->count[KILN_OPS]; at++) {
        found = found || !kiln_op_is_built_in(&catalog->ops[at]);
    }
    return found;
}

kiln_status try_expressions(struct generator *generator, const struct bake_settings *settings)
{
    struct destination destination;
    struct kiln_target_list targets;
    if (!has_own_ops(&generator->source.catalog) ||
        destination_for_device(NULL, &destination) != KILN_OK ||
        baking_choose_sources(&generator->source.catalog, &destination, &targets) != KILN_OK) {
        return KILN_OK;
    }
    struct draft own = {0};
    list_own_programs(&generator->source, targets.items[0], &own);
    struct baking baking = {.source = &own, .destination = &destination, .settings = settings};
    const bool has_mistake = baking_run(&baking, ALL_TARGETS) == KILN_COMPILE_ERROR;
    if (has_mistake) {
        locate_mistake(generator, &baking);
    }
    if (has_mistake && !settings->is_strict) {
        fprintf(stderr, "warning: %s\n", kiln_last_error());
    }
    baking_free(&baking);
    draft_free(&own);
    return has_mistake && settings->is_strict ? KILN_COMPILE_ERROR : KILN_OK;
}
