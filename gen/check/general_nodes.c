#include "check/general_nodes.h"

#include "check/dry_plan.h"
#include "plan/trace.h"

#include <stdio.h>
#include <stdlib.h>

// Below it, a general kernel takes about as long as a launch.
enum { SLOW_BYTES = 1 << 16 };

// A picture or a sentence, a second of sound, and what pickier pipelines may take.
static const int64_t usual_sizes[] = {224, 16000, 256, 512, 64, 4, 3, 2, 1};
// A length, and then a flag or the index of a branch.
static const int64_t read_sizes[] = {64, 1, 0};

struct listing {
    struct buffer lines;
    bool is_slow;
};

static void list_nodes(void *user, const struct kiln_recipe *recipe)
{
    struct listing *listing = user;
    const struct kiln_recipe_node *listed = NULL;
    for (size_t at = 0; at < recipe->launch_count; at++) {
        const struct kiln_launch *launch = &recipe->launches[at];
        const struct kiln_recipe_node *node = &recipe->nodes[launch->node];
        char reason[KILN_MAX_REASON] = "";
        kiln_explain_launch(recipe, launch, reason);
        if (!launch->is_fallback || !*reason || node == listed) {
            continue;
        }
        const uint64_t bytes = node->read_bytes + node->written_bytes;
        char *line = format_text("  \"%s\"%s%s: %s on %.*f kB, because %s\n", node->label,
                                 *node->origin ? ", " : "", node->origin, launch->kernel->strategy,
                                 bytes < 100000 ? 1 : 0, (double)bytes / 1e3, reason);
        buffer_add_text(&listing->lines, line);
        free(line);
        listing->is_slow = listing->is_slow || bytes >= SLOW_BYTES;
        listed = node;
    }
}

// Says whether the pipeline took the probe.
static bool report_probe(struct dry_plan plan, const struct kiln_probe *probe)
{
    struct listing listing = {0};
    plan.look = list_nodes;
    plan.user = &listing;
    const bool is_taken = dry_plan_probe(&plan, probe) == KILN_OK;
    if (is_taken && listing.lines.size > 0) {
        char *call = format_probe(probe);
        fflush(stdout);
        fprintf(listing.is_slow ? stderr : stdout,
                "%s%s (%s), profile %s: these nodes take a general kernel\n%.*s",
                listing.is_slow ? "note: " : "", probe->pipeline->name, call,
                plan.bundle->catalog.targets[plan.target].profile, (int)listing.lines.size,
                (const char *)listing.lines.data);
        free(call);
    }
    free(listing.lines.data);
    return is_taken;
}

static void report_pipeline(struct dry_plan plan, const struct kiln_pipeline_record *pipeline,
                            const struct choices *choices)
{
    bool is_taken = false;
    for (size_t at = 0; !is_taken && at < KILN_COUNT(usual_sizes) * KILN_COUNT(read_sizes); at++) {
        struct kiln_probe probe = {.pipeline = pipeline};
        plan.read_size = read_sizes[at % KILN_COUNT(read_sizes)];
        is_taken =
            draw_probe_of_size(&plan.bundle->catalog, choices,
                               usual_sizes[at / KILN_COUNT(read_sizes)], &probe) == KILN_OK &&
            report_probe(plan, &probe);
        drawn_probe_free(&probe);
    }
    if (!is_taken) {
        printf("%s takes none of the sizes that were tried, so its general kernels are not listed; "
               "give its sizes with --probe\n",
               pipeline->name);
    }
}

void report_general_nodes(struct builder *bundle, const struct choices *choices)
{
    builder_sort(bundle);
    const kiln_bundle opened = {.name = "the bundle", .catalog = bundle->catalog};
    const struct kiln_catalog *catalog = &opened.catalog;
    for (uint32_t target = 0; target < catalog->count[KILN_TARGETS]; target++) {
        const bool is_for_a_device = catalog->targets[target].kind == KILN_TARGET_BINARY ||
                                     catalog->count[KILN_TARGETS] == 1;
        for (uint32_t at = 0; is_for_a_device && at < catalog->count[KILN_PIPELINES]; at++) {
            if (kiln_pipeline_is_own(&catalog->pipelines[at])) {
                report_pipeline((struct dry_plan){.bundle = &opened, .target = target},
                                &catalog->pipelines[at], choices);
            }
        }
    }
}
