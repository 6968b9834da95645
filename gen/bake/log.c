#include "bake/log.h"

#include "base/object.h"
#include "support/memory.h"

#include <regex.h>
#include <stdlib.h>

// PoCL writes "error: file:line:column: cause", and clang "file:line:column: error: cause".
bool find_first_error(const char *log, struct logged_error *error)
{
    static const char *const forms[] = {"error: ([^<\n]+):([0-9]+):[0-9]+( <[^>\n]*>)?: ([^\n]*)",
                                        "([^\n]+):([0-9]+):[0-9]+: (fatal )?error: ([^\n]*)"};
    enum { FILE_NAME = 1, LINE = 2, CAUSE = 4 };
    char *text = format_text("%s", log);
    *error = (struct logged_error){.text = text};
    for (size_t at = 0; !error->cause && at < KILN_COUNT(forms); at++) {
        regex_t form;
        regmatch_t parts[CAUSE + 1];
        allocated(regcomp(&form, forms[at], REG_EXTENDED) == 0 ? &form : NULL);
        if (regexec(&form, text, KILN_COUNT(parts), parts, 0) == 0) {
            text[parts[FILE_NAME].rm_eo] = text[parts[CAUSE].rm_eo] = '\0';
            *error = (struct logged_error){text, text + parts[FILE_NAME].rm_so,
                                           strtol(text + parts[LINE].rm_so, NULL, 10),
                                           text + parts[CAUSE].rm_so};
        }
        regfree(&form);
    }
    return error->cause;
}
