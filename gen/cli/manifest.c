#include "cli/commands.h"
#include "generate/generator.h"

#include <sys/stat.h>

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
    if (same_file(inputs.manifest, option(arguments, OPTION_OUTPUT))) {
        usage_error("the output would replace the manifest");
    }
    if (inputs.templates && (stat(inputs.templates, &folder) != 0 || !S_ISDIR(folder.st_mode))) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot read templates from %s: it is not a folder",
                         inputs.templates);
    }
    return generator_open(generator, &inputs);
}
