#include "check/check.h"

#include "bake/bake.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "check/trial.h"
#include "engines/table.h"
#include "support/device_filter.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SECONDS_FOR_A_CALL = 120, TIMED_CALLS = 5 };

kiln_status check_load(struct check *check, struct builder *builder)
{
    KILN_TRY(builder_serialise(builder, &check->bytes));
    return kiln_bundle_open_memory(check->bytes.data, check->bytes.size, &check->bundle);
}

kiln_status check_open_context(const struct check *check, kiln_context **context)
{
    static kiln_context *opened;
    kiln_context_options options = kiln_context_options_make();
    select_device(check->device_name, &options);
    options.bundles = &check->bundle;
    options.bundle_count = 1;
    options.tag = check->tag;
    KILN_TRY(opened ? KILN_OK : kiln_context_create(&options, &opened));
    *context = opened;
    return KILN_OK;
}

static kiln_status describe(void *user, size_t job, struct buffer *result)
{
    kiln_context *context = NULL;
    (void)job;
    KILN_TRY(check_open_context(user, &context));
    buffer_add(result, &context->device, sizeof context->device);
    return KILN_OK;
}

// The same on every machine, so that a user's report can be repeated.
static uint64_t seed_of(const struct kiln_kernel *kernel)
{
    return kiln_checksum(kernel->name, strlen(kernel->name));
}

static kiln_status load_kernel(kiln_context *context, const struct kiln_kernel *kernel,
                               uint64_t *private_bytes)
{
    cl_program program = NULL;
    cl_kernel handle = NULL;
    KILN_TRY(kiln_loaded_program(context, context->bundles, kernel->program, &program));
    KILN_TRY(kiln_loaded_take_kernel(context, context->bundles, kernel, &handle));
    const kiln_status status =
        CL_CHECKED(GetKernelWorkGroupInfo, handle, context->device.id, CL_KERNEL_PRIVATE_MEM_SIZE,
                   sizeof *private_bytes, private_bytes, NULL);
    kiln_loaded_return_kernel(context, context->bundles, kernel, handle);
    return status;
}

static kiln_status try_kernel(void *user, size_t job, struct buffer *result)
{
    const struct check *check = user;
    const struct kiln_kernel *kernel = check->findings[job].kernel;
    kiln_context *context = NULL;
    // It has opened before, so the kernel is not to blame.
    if (check_open_context(check, &context) != KILN_OK) {
        return KILN_OUT_OF_MEMORY;
    }
    uint64_t random = seed_of(kernel);
    struct finding finding = {.kernel = kernel, .verdict = VERDICT_UNREACHED};
    offer_all_but(context, NULL);
    worker_announce("loading it");
    KILN_TRY(kiln_classify_shortage(load_kernel(context, kernel, &finding.private_bytes)));
    for (int call = 0; call < check->calls; call++) {
        static struct drawn drawn;
        bool was_compared = false;
        offer_only(context, kernel);
        if (!draw_call(context, kernel, 0, &random, &drawn)) {
            break;
        }
        char *call_text = format_call(&drawn);
        worker_announce(call_text);
        alarm(SECONDS_FOR_A_CALL);
        const kiln_status status = try_call(context, kernel, &drawn, &random, &was_compared);
        if (status != KILN_OK) {
            kiln_set_error("%s, in %s", kiln_last_error(), call_text);
        }
        free(call_text);
        KILN_TRY(status);
        finding.verdict = was_compared ? VERDICT_PASSED : VERDICT_RAN;
    }
    alarm(0);
    buffer_add(result, &finding, sizeof finding);
    return KILN_OK;
}

static kiln_status record_finding(void *user, size_t job, kiln_status status,
                                  struct kiln_bytes result)
{
    struct check *check = user;
    struct finding *finding = &check->findings[job];
    if (status == KILN_OK) {
        memcpy(finding, result.data, sizeof *finding);
    } else {
        finding->verdict = VERDICT_FAILED;
        finding->cause = format_text("%s", kiln_last_error());
    }
    check->totals[finding->verdict]++;
    return KILN_OK;
}

struct work check_work(const char *activity, size_t count, void *user)
{
    return (struct work){.count = count,
                         .processes = 1,
                         .activity = activity,
                         .user = user,
                         .keeps_driver_cache = true};
}

kiln_status check_kernels(struct check *check)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    KILN_TRY(work_once(describe, check, &check->device, sizeof check->device));
    const struct kiln_identity identity = kiln_identity_of(&check->device, check->tag);
    const struct kiln_target_list targets =
        kiln_identity_targets(catalog, KILN_TARGET_BINARY, &identity);
    check->findings = allocate_zeroed(catalog->count[KILN_KERNELS], sizeof *check->findings);
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *kernel = &catalog->kernels[at];
        if (kiln_catalog_best_kernel(catalog, &targets, kernel->name) == kernel) {
            check->findings[check->finding_count++].kernel = kernel;
        }
    }
    struct work work = check_work("checking", check->finding_count, check);
    work.run = try_kernel;
    work.collect = record_finding;
    work.waits_out_shortages = true;
    return work_run(&work);
}

static int slowest_first(const void *a, const void *b)
{
    const double left = ((const struct speed *)a)->share;
    const double right = ((const struct speed *)b)->share;
    return (left > right) - (left < right);
}

// Several times the largest caches, so that memory is what gets measured.
static int64_t timed_bytes(const struct kiln_device *device)
{
    const int64_t wanted =
        device->info.kind == KILN_DEVICE_GPU && !device->is_integrated_gpu ? 256 << 20 : 64 << 20;
    return kiln_min(wanted, (int64_t)device->info.max_tensor_bytes / 8);
}

static kiln_status time_strategy(void *user, size_t job, struct buffer *result)
{
    const struct check *check = user;
    const struct kiln_kernel *kernel = check->speeds[job].kernel;
    kiln_context *context = NULL;
    KILN_TRY(check_open_context(check, &context));
    uint64_t random = seed_of(kernel);
    struct speed speeds[TIMED_CALLS] = {0};
    if (kiln_strategy_of(kernel)->always) {
        offer_only(context, NULL);
    } else {
        offer_all_but(context, NULL);
    }
    static struct drawn drawn;
    for (int at = 0; at < TIMED_CALLS &&
                     draw_call(context, kernel, timed_bytes(&check->device), &random, &drawn);
         at++) {
        char *call_text = format_call(&drawn);
        snprintf(speeds[at].call, sizeof speeds[at].call, "%s", call_text);
        free(call_text);
        alarm(SECONDS_FOR_A_CALL);
        KILN_TRY(time_call(context, &drawn, &speeds[at].share));
    }
    alarm(0);
    qsort(speeds, TIMED_CALLS, sizeof *speeds, slowest_first);
    buffer_add(result, &speeds[TIMED_CALLS / 2], sizeof *speeds);
    return KILN_OK;
}

static kiln_status record_speed(void *user, size_t job, kiln_status status,
                                struct kiln_bytes result)
{
    struct speed *speed = &((struct check *)user)->speeds[job];
    const struct kiln_kernel *kernel = speed->kernel;
    if (status == KILN_OK) {
        memcpy(speed, result.data, sizeof *speed);
    } else {
        snprintf(speed->call, sizeof speed->call, "%s", kiln_last_error());
    }
    speed->kernel = kernel;
    return KILN_OK;
}

// One that reads nothing is not, and nor is a product.
static bool is_like_a_copy(const struct kiln_catalog *catalog, const struct kiln_kernel *kernel)
{
    for (uint32_t at = 0; at < catalog->count[KILN_SIGNATURES]; at++) {
        const struct kiln_signature *signature = &catalog->signatures[at];
        if (signature->inputs != 0 && kiln_kernel_serves(kernel, signature)) {
            const struct kiln_op_record *op = kiln_catalog_op(catalog, signature->op);
            return !reference_for(kiln_rules_of(op, op->input_count))->generate_case;
        }
    }
    return false;
}

// A second pass has too little to do to be timed.
static bool is_first_to_time(const struct check *check, const struct finding *finding)
{
    if (finding->verdict > VERDICT_RAN || kiln_strategy_of(finding->kernel)->finishes ||
        !is_like_a_copy(&check->bundle->catalog, finding->kernel)) {
        return false;
    }
    for (size_t at = 0; at < check->speed_count; at++) {
        if (strcmp(check->speeds[at].kernel->strategy, finding->kernel->strategy) == 0) {
            return false;
        }
    }
    return true;
}

static int by_strategy(const void *a, const void *b)
{
    return strcmp(((const struct speed *)a)->kernel->strategy,
                  ((const struct speed *)b)->kernel->strategy);
}

kiln_status check_speeds(struct check *check)
{
    check->speeds = allocate_zeroed(check->finding_count, sizeof *check->speeds);
    for (size_t at = 0; at < check->finding_count; at++) {
        if (is_first_to_time(check, &check->findings[at])) {
            check->speeds[check->speed_count++].kernel = check->findings[at].kernel;
        }
    }
    qsort(check->speeds, check->speed_count, sizeof *check->speeds, by_strategy);
    struct work work = check_work("timing", check->speed_count, check);
    work.run = time_strategy;
    work.collect = record_speed;
    return work_run(&work);
}

void check_free(struct check *check)
{
    for (size_t at = 0; at < check->finding_count; at++) {
        free(check->findings[at].cause);
    }
    for (size_t at = 0; at < check->pipeline_count; at++) {
        const struct pipeline_finding *it = &check->pipelines[at];
        free(it->difference);
        free(it->failure);
        free(it->refusal);
        free(it->timed);
    }
    free(check->findings);
    free(check->is_withheld);
    free(check->pipelines);
    free(check->speeds);
    if (check->bundle) {
        kiln_bundle_destroy(check->bundle);
    }
    free(check->bytes.data);
}
