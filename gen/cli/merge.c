#include "cli/commands.h"

#include <stdio.h>

static kiln_status add_bundle(struct draft *bundle, const char *path)
{
    struct draft part = {0};
    kiln_status status = draft_load(&part, path);
    if (status == KILN_OK && (draft_merge_ops(bundle, &part) != KILN_OK ||
                              draft_merge_pipelines(bundle, &part) != KILN_OK)) {
        status = KILN_INVALID("cannot merge %s: %s", path, kiln_last_error());
    }
    if (status == KILN_OK) {
        draft_merge_targets(bundle, &part, KILN_TARGET_BINARY);
        draft_merge_targets(bundle, &part, KILN_TARGET_SOURCE);
    }
    draft_free(&part);
    return status;
}

static kiln_status merge(const struct arguments *arguments)
{
    struct draft bundle = {0};
    kiln_status status = KILN_OK;
    for (size_t at = 0; status == KILN_OK && at < arguments->operand_count; at++) {
        status = add_bundle(&bundle, arguments->operands[at]);
    }
    status = status == KILN_OK ? draft_save(&bundle, option(arguments, OPTION_OUTPUT)) : status;
    if (status == KILN_OK) {
        const uint32_t *count = bundle.catalog.count;
        printf("%u targets, %u programs, %u distinct blobs\n", count[KILN_TARGETS],
               count[KILN_PROGRAMS], count[KILN_BLOBS]);
    }
    draft_free(&bundle);
    return status;
}

const struct command merge_command = {
    .name = "merge",
    .synopsis = "A.kiln B.kiln... -o app.kiln",
    .summary = "Join bundles into one that serves all their devices.",
    .least_operands = 1,
    .most_operands = KILN_MAX_TARGETS,
    .may_replace_operand = true,
    .options = OPTIONS(OPTION_OUTPUT),
    .run = merge,
};
