#include "check/check.h"

#include "cli/commands.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const verdict_names[VERDICT_COUNT] = {"passed", "ran", "unreached", "failed"};

static void print_text(const struct check *check)
{
    const kiln_device_info *device = &check->device.info;
    const size_t *totals = check->totals;
    printf("%s on %s, driver %s\n", check->bundle->name, device->name, device->driver_version);
    for (const struct finding *it = check->findings; it < check->findings + check->finding_count;
         it++) {
        if (it->verdict == VERDICT_FAILED) {
            printf("FAILED %s: %s\n", it->kernel->name, it->cause);
        } else if (it->verdict == VERDICT_UNREACHED && check->calls > 0) {
            printf("not run: %s, since no drawn call reaches it\n", it->kernel->name);
        }
    }
    printf("%zu of %zu kernels %s", totals[check->calls > 0 ? VERDICT_PASSED : VERDICT_UNREACHED],
           check->finding_count, check->calls > 0 ? "passed" : "loaded");
    if (totals[VERDICT_RAN] > 0) {
        printf("; %zu general kernels of your own ops ran cleanly, but have no known answers",
               totals[VERDICT_RAN]);
    }
    printf("\n%s", check->speed_count > 0 ? "\nSpeed, as a share of the driver's copy:\n" : "");
    for (const struct speed *it = check->speeds; it < check->speeds + check->speed_count; it++) {
        if (it->share > 0) {
            printf("  %-16s %4.0f%%  %s\n", it->kernel->strategy, 100 * it->share, it->call);
        } else {
            printf("  %-16s not timed  %s\n", it->kernel->strategy, it->call);
        }
    }
}

static cJSON *add_item(cJSON *list, const struct kiln_kernel *kernel)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    cJSON_AddStringToObject(item, "kernel", kernel->name);
    cJSON_AddStringToObject(item, "strategy", kernel->strategy);
    return item;
}

static void add_device(cJSON *root, const struct check *check)
{
    const struct kiln_identity identity = kiln_identity_of(&check->device, check->tag);
    cJSON *device = cJSON_AddObjectToObject(root, "device");
    for (int at = 0; at < KILN_IDENTITY_KEYS; at++) {
        cJSON_AddStringToObject(device, kiln_identity_names[at], identity.values[at]);
    }
    cJSON_AddNumberToObject(device, "compute_units", check->device.info.compute_units);
    cJSON_AddNumberToObject(device, "max_group_size", check->device.info.max_group_size);
    cJSON_AddNumberToObject(device, "local_bytes", (double)check->device.local_bytes);
}

static void print_json(const struct check *check)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "kiln", kiln_version());
    add_device(root, check);
    cJSON *kernels = cJSON_AddArrayToObject(root, "kernels");
    for (const struct finding *it = check->findings; it < check->findings + check->finding_count;
         it++) {
        cJSON *item = add_item(kernels, it->kernel);
        cJSON_AddStringToObject(item, "profile", catalog->targets[it->kernel->target].profile);
        cJSON_AddNumberToObject(item, "group", catalog->programs[it->kernel->program].group);
        cJSON_AddStringToObject(item, "result", verdict_names[it->verdict]);
        cJSON_AddNumberToObject(item, "private_bytes", (double)it->private_bytes);
        if (it->cause) {
            cJSON_AddStringToObject(item, "cause", it->cause);
        }
    }
    cJSON *speeds = cJSON_AddArrayToObject(root, "speeds");
    for (const struct speed *it = check->speeds; it < check->speeds + check->speed_count; it++) {
        cJSON *item = add_item(speeds, it->kernel);
        cJSON_AddItemToObject(item, "share_of_copy",
                              it->share > 0 ? cJSON_CreateNumber(it->share) : cJSON_CreateNull());
        cJSON_AddStringToObject(item, it->share > 0 ? "call" : "cause", it->call);
    }
    char *text = allocated(cJSON_Print(root));
    puts(text);
    free(text);
    cJSON_Delete(root);
}

static kiln_status check_and_report(const struct arguments *arguments, struct check *check)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    bool has_binaries = false;
    for (uint32_t at = 0; at < catalog->count[KILN_TARGETS]; at++) {
        has_binaries = has_binaries || catalog->targets[at].kind == KILN_TARGET_BINARY;
    }
    if (!has_binaries) {
        return KILN_INVALID("%s holds only source; `kiln bake --check` bakes and checks it",
                            check->bundle->name);
    }
    KILN_TRY(check_kernels(check));
    KILN_TRY(option(arguments, OPTION_NO_TIMING) ? KILN_OK : check_speeds(check));
    (option(arguments, OPTION_JSON) ? print_json : print_text)(check);
    const size_t failed = check->totals[VERDICT_FAILED];
    if (failed == 0) {
        return KILN_OK;
    }
    return KILN_FAIL(
        KILN_DRIVER_ERROR, "%zu kernel%s failed; %s", failed, failed > 1 ? "s" : "",
        failed == check->finding_count
            ? "since all did, see that the driver's cache folder has room, and lets programs run"
            : "build or bake with --check to leave out the fast ones among them");
}

static kiln_status check(const struct arguments *arguments)
{
    struct check session = {.device_name = option(arguments, OPTION_DEVICE),
                            .tag = option(arguments, OPTION_TAG),
                            .calls = check_calls_from(arguments)};
    KILN_TRY(kiln_bundle_open(arguments->operands[0], &session.bundle));
    const kiln_status status = check_and_report(arguments, &session);
    check_free(&session);
    kiln_bundle_destroy(session.bundle);
    return status;
}

const struct command check_command = {
    .name = "check",
    .synopsis = "app.kiln",
    .summary = "Run every kernel on this machine's device, and say whether its results are right.",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS(OPTION_DEVICE, OPTION_TAG, OPTION_JSON, OPTION_CALLS, OPTION_NO_TIMING),
    .run = check,
};
