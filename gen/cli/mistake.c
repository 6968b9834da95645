// Turns a compiler's log into one line about the manifest or the template at fault.
#include "bake/log.h"
#include "cli/commands.h"
#include "generate/generator.h"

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
    struct builder located = {0};
    struct baking again = {
        .source = &located, .destination = failed->destination, .settings = &settings};
    if (generator_expand(generator, failed->failed->target, failed->failed->name, &located, 0) ==
            KILN_OK &&
        baking_run(&again, ALL_TARGETS) == KILN_COMPILE_ERROR) {
        keep_first_error((const char *)located.stored[again.failed->blob]->bytes);
        explain_error();
    } else {
        kiln_set_error("%s", message);
    }
    baking_free(&again);
    builder_free(&located);
    free(message);
}
