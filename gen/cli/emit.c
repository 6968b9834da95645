#include "cli/commands.h"
#include "generate/generator.h"
#include "support/output.h"

#include <stdio.h>
#include <stdlib.h>

// The profile of --profile, or else the device's. With no device at all it is a GPU's.
static kiln_status choose_target(const struct arguments *arguments,
                                 const struct generator *generator,
                                 struct kiln_target_list *targets)
{
    struct destination destination = {0};
    const char *device = option(arguments, OPTION_DEVICE);
    if (!option(arguments, OPTION_PROFILE)) {
        const kiln_status status = destination_for_device(device, &destination);
        KILN_TRY(status == KILN_NO_DEVICE && !device ? KILN_OK : status);
    }
    return baking_choose_sources(&generator->source.catalog, &destination, targets);
}

// The file opens with what a bake would pass as options, so that it compiles as it stands.
static kiln_status write_program(const struct arguments *arguments,
                                 const struct generator *generator,
                                 const struct kiln_program *program)
{
    const struct builder *source = &generator->source;
    char *path = format_text("%s/%s.cl", option(arguments, OPTION_OUTPUT), program->name);
    refuse_if_read(generator, path);
    char *opening = format_text("// Build options: %s\n#ifndef GROUP\n#define GROUP %u\n#endif\n\n",
                                program->options, program->group);
    const struct kiln_bytes parts[] = {
        {(uint8_t *)opening, strlen(opening)},
        {source->stored[program->blob]->bytes, (size_t)source->catalog.blobs[program->blob].size}};
    const kiln_status status = output_write(path, parts, KILN_COUNT(parts));
    free(opening);
    free(path);
    return status;
}

static kiln_status write_programs(const struct arguments *arguments, struct generator *generator)
{
    const char *folder = option(arguments, OPTION_OUTPUT);
    const struct kiln_catalog *catalog = &generator->source.catalog;
    struct kiln_target_list targets;
    KILN_TRY(open_manifest(arguments, generator));
    KILN_TRY(choose_target(arguments, generator, &targets));
    const uint32_t target = targets.items[0];
    KILN_TRY(generator_expand(generator, target, NULL, &generator->source, target));
    KILN_TRY(kiln_folder_create(folder));
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        KILN_TRY(write_program(arguments, generator, &catalog->programs[at]));
    }
    printf("%s: %u kernels, a file each, for profile %s\n", folder, catalog->count[KILN_KERNELS],
           catalog->targets[target].profile);
    return KILN_OK;
}

static kiln_status emit(const struct arguments *arguments)
{
    struct generator generator = {0};
    const kiln_status status = write_programs(arguments, &generator);
    generator_close(&generator);
    return status;
}

const struct command emit_command = {
    .name = "emit",
    .synopsis = "MANIFEST -o DIR",
    .summary = "Write a manifest's OpenCL C, to read.",
    .least_operands = 1,
    .most_operands = 1,
    .writes_folder = true,
    .options =
        OPTIONS(OPTION_OUTPUT, OPTION_DEVICE, OPTION_PROFILE, OPTION_TUNING, OPTION_TEMPLATES),
    .run = emit,
};
