// Turns a compiler's log into one line about the manifest or the template at fault.
#include "cli/commands.h"
#include "generate/generator.h"

#include <regex.h>
#include <stdlib.h>

// Gives the log's first error as "file:line: cause". PoCL writes "error: file:line:column: cause",
// and clang "file:line:column: error: cause".
static void keep_first_error(void)
{
    static const char *const forms[] = {"error: ([^<\n]+:[0-9]+):[0-9]+( <[^>\n]*>)?: ([^\n]*)",
                                        "([^\n]+:[0-9]+):[0-9]+: (fatal )?error: ([^\n]*)"};
    const char *log = kiln_last_error();
    bool found = false;
    for (size_t at = 0; !found && at < KILN_COUNT(forms); at++) {
        regex_t form;
        regmatch_t parts[4];
        allocated(regcomp(&form, forms[at], REG_EXTENDED) == 0 ? &form : NULL);
        found = regexec(&form, log, KILN_COUNT(parts), parts, 0) == 0;
        if (found) {
            kiln_set_error("%.*s: %.*s", (int)(parts[1].rm_eo - parts[1].rm_so),
                           log + parts[1].rm_so, (int)(parts[3].rm_eo - parts[3].rm_so),
                           log + parts[3].rm_so);
        }
        regfree(&form);
    }
}

static void explain_error(void)
{
    const char *error = kiln_last_error();
    const char *check = strstr(error, "'expression_is_integer'"); // From common/expression.cl.
    if (check) {
        kiln_set_error("%.*sthe expression gives a float, so an integer output would truncate "
                       "every term; use a float output, or cast the expression",
                       (int)(check - error), error);
    } else if (strstr(error, "is ambiguous")) {
        kiln_set_error("%s\nOpenCL does not convert a function's arguments. Give them one type "
                       "that it takes: max(x, 0.0f), fabs(x), min((int)n, 10), sqrt((float)n)",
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
    struct draft located = {0};
    struct baking again = {
        .source = &located, .destination = failed->destination, .settings = &settings};
    if (generator_expand(generator, failed->failed->target, failed->failed->name, &located, 0) ==
            KILN_OK &&
        baking_run(&again, ALL_TARGETS) == KILN_COMPILE_ERROR) {
        keep_first_error();
        explain_error();
    } else {
        kiln_set_error("%s", message);
    }
    baking_free(&again);
    draft_free(&located);
    free(message);
}
