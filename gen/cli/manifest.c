#include "cli/commands.h"
#include "generate/generator.h"

#include <strings.h>
#include <sys/stat.h>

void refuse_if_read(const struct generator *generator, const char *output)
{
    const struct buffer *read = &generator->files.read;
    for (size_t at = 0; at < read->size; at += strlen((const char *)read->data + at) + 1) {
        refuse_if_same(output, (const char *)read->data + at);
    }
}

void protect_inputs(const struct arguments *arguments, const struct generator *generator)
{
    refuse_if_read(generator, option(arguments, OPTION_OUTPUT));
    refuse_if_read(generator, option(arguments, OPTION_DEPFILE));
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
    const char *extension = strrchr(inputs.manifest, '.');
    if (extension && strcasecmp(extension, ".onnx") == 0) {
        return KILN_INVALID("%s is a model; kiln-onnx makes a manifest of it, with -o NAME.lua",
                            inputs.manifest);
    }
    const kiln_status status = generator_open(generator, &inputs);
    protect_inputs(arguments, generator);
    return status;
}
