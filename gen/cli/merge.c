#include "cli/commands.h"

#include <stdio.h>

// A bundle has one op for each name, so a user's would take the place of a pipeline's built-in one.
static kiln_status check_pipelines_keep_their_ops(const struct kiln_catalog *with_pipelines,
                                                  const struct kiln_catalog *with_ops)
{
    for (uint32_t at = 0; at < with_pipelines->count[KILN_NODES]; at++) {
        const struct kiln_node_record *node = &with_pipelines->nodes[at];
        const struct kiln_op_record *op = kiln_catalog_op(with_ops, node->op);
        if (node->kind == KILN_NODE_BUILT_IN && op && !kiln_op_is_built_in(op)) {
            return KILN_INVALID(
                "your op \"%s\" would replace the built-in one that is called at %s; "
                "rename it, or keep the bundles apart",
                node->op, node->origin);
        }
    }
    return KILN_OK;
}

static kiln_status merge_ops_and_pipelines(struct builder *bundle, const struct builder *part)
{
    KILN_TRY(check_pipelines_keep_their_ops(&bundle->catalog, &part->catalog));
    KILN_TRY(check_pipelines_keep_their_ops(&part->catalog, &bundle->catalog));
    return builder_merge_declarations(bundle, part);
}

static kiln_status add_bundle(struct builder *bundle, const char *path)
{
    struct builder part = {0};
    kiln_status status = builder_load(&part, path);
    if (status == KILN_OK && merge_ops_and_pipelines(bundle, &part) != KILN_OK) {
        status = KILN_INVALID("cannot merge %s: %s", path, kiln_last_error());
    }
    if (status == KILN_OK) {
        builder_merge_targets(bundle, &part, KILN_TARGET_BINARY);
        builder_merge_targets(bundle, &part, KILN_TARGET_SOURCE);
    }
    builder_free(&part);
    return status;
}

static kiln_status merge(const struct arguments *arguments)
{
    struct builder bundle = {0};
    kiln_status status = KILN_OK;
    for (size_t at = 0; status == KILN_OK && at < arguments->operand_count; at++) {
        status = add_bundle(&bundle, arguments->operands[at]);
    }
    status = status == KILN_OK ? builder_save(&bundle, option(arguments, OPTION_OUTPUT)) : status;
    if (status == KILN_OK) {
        const uint32_t *count = bundle.catalog.count;
        printf("%u targets, %u programs, %u distinct blobs\n", count[KILN_TARGETS],
               count[KILN_PROGRAMS], count[KILN_BLOBS]);
    }
    builder_free(&bundle);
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
