#include "bake/target.h"
#include "check/general_nodes.h"
#include "cli/commands.h"
#include "support/output.h"

#include <stdlib.h>

static kiln_status bake_for(const struct builder *source, const char *profile,
                            const struct destination *destination,
                            const struct bake_settings *settings, struct builder *bundle)
{
    struct builder chosen = {0};
    kiln_status status = choose_source(source, profile, destination, &chosen);
    struct baking baking = {.source = &chosen, .destination = destination, .settings = settings};
    status = status == KILN_OK ? bake_and_add(&baking, 0, bundle) : status;
    baking_free(&baking);
    builder_free(&chosen);
    return status;
}

static kiln_status bake_all(const struct arguments *arguments, struct builder *source,
                            struct destination **destinations, struct builder *bundle)
{
    const struct bake_settings settings = bake_settings_from(arguments);
    const char *output = option(arguments, OPTION_OUTPUT);
    size_t count = 0;
    KILN_TRY(builder_load(source, arguments->operands[0]));
    KILN_TRY(builder_check_output(output));
    KILN_TRY(builder_merge_declarations(bundle, source));
    KILN_TRY(destinations_from(arguments, destinations, &count));
    for (size_t at = 0; at < count; at++) {
        KILN_TRY(bake_for(source, option(arguments, OPTION_PROFILE), &(*destinations)[at],
                          &settings, bundle));
    }
    report_general_nodes(bundle, &settings.choices);
    // Baking a bundle onto itself must lose nothing.
    const bool in_place = same_file(arguments->operands[0], output);
    if (in_place) {
        builder_merge_targets(bundle, source, KILN_TARGET_BINARY);
    }
    if (in_place || option(arguments, OPTION_WITH_SOURCE)) {
        builder_merge_targets(bundle, source, KILN_TARGET_SOURCE);
    }
    return builder_save(bundle, output);
}

static kiln_status bake(const struct arguments *arguments)
{
    struct builder source = {0};
    struct builder bundle = {0};
    struct destination *destinations = NULL;
    const kiln_status status = bake_all(arguments, &source, &destinations, &bundle);
    free(destinations);
    builder_free(&bundle);
    builder_free(&source);
    return status;
}

const struct command bake_command = {
    .name = "bake",
    .synopsis = "SOURCE.kiln -o app.kiln",
    .summary = "Compile a bundle's source into binaries.",
    .least_operands = 1,
    .most_operands = 1,
    .many_devices = true,
    .may_replace_operand = true,
    .options = OPTIONS(OPTION_OUTPUT, OPTION_DEVICE, OPTION_TARGET, OPTION_PROFILE,
                       OPTION_WITH_SOURCE, OPTION_TAG, OPTION_CHECK, OPTION_CALLS, OPTION_PROBE,
                       OPTION_STRICT, OPTION_JOBS, OPTION_CACHE, OPTION_NO_CACHE),
    .run = bake,
};
