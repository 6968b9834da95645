#include "cli/commands.h"
#include "generate/generator.h"

#include <sys/stat.h>

void protect_inputs(const struct arguments *arguments, const struct generator *generator)
{
    static const enum option_id outputs[] = {OPTION_OUTPUT, OPTION_DEPFILE};
    const struct buffer *read = &generator->files.read;
    for (size_t at = 0; at < read->size; at += strlen((const char *)read->data + at) + 1) {
        for (size_t output = 0; output < KILN_COUNT(outputs); output++) {
            const char *path = option(arguments, outputs[output]);
            if (path && same_file((const char *)read->data + at, path)) {
                usage_error("writing %s would replace a file that this command reads", path);
            }
        }
    }
}

kiln_status open_manifest(const struct arguments *arguments, struct generator *generator)
{
    const struct generator_inputs inputs = {
        .manifest = arguments->operands[0],
        .templates = option(arguments, OPTION_TEMPLATES),
        .profile = option(arguments, OPTION_PROFILE),
        .tuning = arguments->values[OPTION_TUNING],
        .tuning_count = arguments->counts[OPTION_TUNING],
    };
    struct stat folder;
    *generator = (struct generator){0};
    if (inputs.templates && (stat(inputs.templates, &folder) != 0 || !S_ISDIR(folder.st_mode))) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot read templates from %s: it is not a folder",
                         inputs.templates);
    }
    const kiln_status status = generator_open(generator, &inputs);
    protect_inputs(arguments, generator);
    return status;
}
