#include "cli/commands.h"

#include <stdlib.h>

static kiln_status bake_for(const struct draft *source, const struct destination *destination,
                            const struct bake_settings *settings, struct draft *bundle)
{
    int64_t target = 0;
    KILN_TRY(baking_choose_source(&source->catalog, destination, &target));
    struct baking baking = {.source = source, .destination = destination, .settings = settings};
    const kiln_status status = baking_run(&baking, target);
    if (status == KILN_OK) {
        baking_collect(&baking, (uint32_t)target, settings->tag, bundle);
        baking_report(&baking, (uint32_t)target);
    }
    baking_free(&baking);
    return status;
}

static kiln_status bake(const struct arguments *arguments)
{
    const struct bake_settings settings = bake_settings_from(arguments);
    struct draft source = {0};
    struct draft bundle = {0};
    struct destination *destinations = NULL;
    size_t count = 0;
    kiln_status status = draft_load(&source, arguments->operands[0]);
    status = status == KILN_OK ? draft_check_output(option(arguments, OPTION_OUTPUT)) : status;
    status = status == KILN_OK ? draft_merge_ops(&bundle, &source) : status;
    status = status == KILN_OK ? destinations_from(arguments, &destinations, &count) : status;
    for (size_t at = 0; status == KILN_OK && at < count; at++) {
        status = bake_for(&source, &destinations[at], &settings, &bundle);
    }
    if (status == KILN_OK) {
        // Baking a bundle onto itself must lose nothing.
        const bool in_place = same_file(arguments->operands[0], option(arguments, OPTION_OUTPUT));
        if (in_place) {
            draft_merge_targets(&bundle, &source, KILN_TARGET_BINARY);
        }
        if (in_place || option(arguments, OPTION_WITH_SOURCE)) {
            draft_merge_targets(&bundle, &source, KILN_TARGET_SOURCE);
        }
        status = draft_save(&bundle, option(arguments, OPTION_OUTPUT));
    }
    free(destinations);
    draft_free(&bundle);
    draft_free(&source);
    return status;
}

const struct command bake_command = {
    .name = "bake",
    .synopsis = "SOURCE.kiln -o app.kiln",
    .summary = "Compile a bundle's source into binaries.",
    .least_operands = 1,
    .most_operands = 1,
    .many_devices = true,
    .options = {OPTION_OUTPUT, OPTION_DEVICE, OPTION_TARGET, OPTION_WITH_SOURCE, OPTION_TAG,
                OPTION_JOBS, OPTION_CACHE, OPTION_NO_CACHE},
    .run = bake,
};
