#include "bake/target.h"

#include "check/check.h"

#include <stdio.h>
#include <stdlib.h>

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

static kiln_status check_bytes(struct baking *baking, uint32_t target, const struct buffer *bytes)
{
    struct check check = {.device_name = baking->destination->name,
                          .tag = baking->settings->tag,
                          .calls = baking->settings->check_calls};
    KILN_TRY(kiln_bundle_open_memory(bytes->data, bytes->size, &check.bundle));
    kiln_status status = check_kernels(&check);
    for (size_t at = 0; status == KILN_OK && at < check.finding_count; at++) {
        if (check.findings[at].verdict == VERDICT_FAILED) {
            status = drop_failure(baking, target, &check.findings[at]);
        }
    }
    if (status == KILN_OK) {
        printf("%s: checked %zu kernels, and %zu failed\n", destination_label(baking->destination),
               check.finding_count - check.totals[VERDICT_UNREACHED], check.totals[VERDICT_FAILED]);
    }
    check_free(&check);
    kiln_bundle_destroy(check.bundle);
    return status;
}

// Runs the target's baked kernels on the device, and leaves out those that fail.
static kiln_status check_target(struct baking *baking, uint32_t target, const struct builder *ops)
{
    struct builder candidate = {0};
    kiln_status status = builder_merge_ops(&candidate, ops);
    baking_collect(baking, target, baking->settings->tag, &candidate);
    struct buffer bytes = builder_serialise(&candidate);
    status = status == KILN_OK ? check_bytes(baking, target, &bytes) : status;
    free(bytes.data);
    builder_free(&candidate);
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
    if (assembled < built && strstr(baking->destination->device.architecture, "nvidia")) {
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
