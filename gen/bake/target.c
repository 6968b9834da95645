#include "bake/target.h"

#include "base/text.h"

#include <stdio.h>

static kiln_status find_profile(const struct kiln_catalog *catalog, const char *profile,
                                struct kiln_target_list *targets)
{
    char known[512] = "";
    struct kiln_text text = {known, sizeof known, 0};
    *targets = (struct kiln_target_list){0};
    for (uint32_t at = 0; at < catalog->count[KILN_TARGETS]; at++) {
        const struct kiln_target *target = &catalog->targets[at];
        if (target->kind == KILN_TARGET_SOURCE) {
            kiln_text_add(&text, "%s%s", text.length ? ", " : "", target->profile);
            if (kiln_same_word(target->profile, profile) &&
                targets->count < KILN_COUNT(targets->items)) {
                targets->items[targets->count++] = at;
            }
        }
    }
    return targets->count > 0
               ? KILN_OK
               : KILN_INVALID("the bundle has no source for the profile \"%s\"; it has %s", profile,
                              *known ? known : "no source");
}

kiln_status choose_source(const struct builder *source, const char *profile,
                          const struct destination *destination, struct builder *chosen)
{
    struct kiln_target_list targets;
    KILN_TRY(profile ? find_profile(&source->catalog, profile, &targets)
                     : baking_choose_sources(&source->catalog, destination, &targets));
    KILN_TRY(builder_merge_ops(chosen, source));
    builder_join_targets(chosen, source, &targets);
    return KILN_OK;
}

kiln_status load_baked(const struct baking *baking, uint32_t target,
                       const struct builder *declarations, struct check *check)
{
    struct builder baked = {0};
    kiln_status status = builder_merge_declarations(&baked, declarations);
    baking_collect(baking, target, baking->settings->tag, &baked);
    status = status == KILN_OK ? check_load(check, &baked) : status;
    builder_free(&baked);
    return status;
}

static kiln_status drop_failure(struct baking *baking, uint32_t target,
                                const struct finding *finding)
{
    const struct kiln_catalog *source = &baking->source->catalog;
    const struct kiln_kernel *kernel = source->kernels;
    while (kernel->target != target || strcmp(kernel->name, finding->kernel->name) != 0) {
        kernel++;
    }
    kiln_set_error("%s", finding->cause);
    return baking_leave_out(baking, kernel->program) == KILN_OK
               ? KILN_OK
               : KILN_FAIL(KILN_DRIVER_ERROR, "%s fails its check on %s: %s", kernel->name,
                           destination_label(baking->destination), finding->cause);
}

static kiln_status drop_failures(struct baking *baking, uint32_t target, struct check *check)
{
    const char *label = destination_label(baking->destination);
    KILN_TRY(choices_check(&check->choices, &check->bundle->catalog));
    KILN_TRY(check_kernels(check));
    KILN_TRY(check_pipelines(check));
    for (size_t at = 0; at < check->finding_count; at++) {
        if (check->findings[at].verdict == VERDICT_FAILED) {
            KILN_TRY(drop_failure(baking, target, &check->findings[at]));
        }
    }
    for (size_t at = 0; at < check->pipeline_count; at++) {
        if (check->pipelines[at].failure) {
            return KILN_FAIL(KILN_DRIVER_ERROR, "a pipeline fails its check on %s: %s", label,
                             check->pipelines[at].failure);
        }
        if (check->pipelines[at].refusal && kiln_pipeline_is_own(check->pipelines[at].record)) {
            fprintf(stderr,
                    "note: the nodes of %s were not checked, since it refused each call, as in: "
                    "%s; choose one with --probe\n",
                    check->pipelines[at].record->name, check->pipelines[at].refusal);
        }
    }
    printf("%s: checked %zu kernels, and %zu failed\n", label,
           check->finding_count - check->totals[VERDICT_UNREACHED], check->totals[VERDICT_FAILED]);
    return KILN_OK;
}

// Runs the target's baked kernels on the device, and leaves out those that fail.
static kiln_status check_target(struct baking *baking, uint32_t target,
                                const struct builder *declarations)
{
    struct check check = {.device_name = baking->destination->name,
                          .tag = baking->settings->tag,
                          .calls = baking->settings->check_calls,
                          .choices = baking->settings->choices,
                          .withholds_failed = true};
    kiln_status status = load_baked(baking, target, declarations, &check);
    status = status == KILN_OK ? drop_failures(baking, target, &check) : status;
    check_free(&check);
    return status;
}

static void report(const struct baking *baking, uint32_t target)
{
    const struct kiln_catalog *source = &baking->source->catalog;
    const char *label = destination_label(baking->destination);
    size_t built = 0;
    size_t assembled = 0;
    for (uint32_t at = 0; at < source->count[KILN_KERNELS]; at++) {
        const struct kiln_baked *baked = &baking->baked[source->kernels[at].program];
        if (source->kernels[at].target == target) {
            built += baked->stored != NULL;
            assembled += baked->blob.kind == KILN_BLOB_MACHINE_CODE;
        }
    }
    printf("%s, profile %s: %zu kernels; %zu programs compiled, %zu cached\n", label,
           source->targets[target].profile, built, baking->compiled, baking->cached);
    fputs(baking->notes.data ? (const char *)baking->notes.data : "", stderr);
    if (baking->lacking_f64 > 0) {
        fprintf(stderr, "note: %s has no f64 arithmetic, so %zu optional kernels were left out\n",
                label, baking->lacking_f64);
    }
    if (assembled < built && kiln_device_is_nvidia(&baking->destination->device)) {
        fprintf(
            stderr,
            "note: these binaries are PTX, which the driver translates when it first loads them; "
            "for machine code, put a ptxas of the driver's CUDA version on PATH\n");
    }
}

kiln_status bake_and_add(struct baking *baking, uint32_t target, struct builder *bundle)
{
    KILN_TRY(baking_run(baking, target));
    KILN_TRY(baking->settings->check_calls > 0 ? check_target(baking, target, bundle) : KILN_OK);
    baking_collect(baking, target, baking->settings->tag, bundle);
    report(baking, target);
    return KILN_OK;
}
