// --check: tries what was baked before it goes into the bundle.
#include "bake/baking.h"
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

kiln_status baking_check(struct baking *baking, uint32_t target, const struct draft *ops)
{
    struct draft candidate = {0};
    kiln_status status = draft_merge_ops(&candidate, ops);
    baking_collect(baking, target, baking->settings->tag, &candidate);
    struct buffer bytes = draft_serialise(&candidate);
    status = status == KILN_OK ? check_bytes(baking, target, &bytes) : status;
    free(bytes.data);
    draft_free(&candidate);
    return status;
}
