#include "cli/commands.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const verdict_names[VERDICT_COUNT] = {"passed", "ran", "unreached", "failed"};

static void print_own_pipeline(const struct pipeline_finding *it)
{
    const char *name = it->record->name;
    if (it->refusal) {
        printf("not run: %s, since it refused each drawn call, as in: %s\n", name, it->refusal);
    } else if (pipeline_verdict(it) != VERDICT_FAILED) {
        printf("%s: its fast kernels agreed with the general ones (calls: %d, results: %zu); %s\n",
               name, it->runs, it->compared,
               it->gave_answers ? "it gave its stored answers" : "it has no stored answers");
    }
    if (it->timed) {
        printf("%s takes %.3f ms with %s", name, 1e3 * it->seconds[0], it->timed);
        printf(it->seconds[1] > 0 ? ", and then %.3f ms a step\n" : "\n", 1e3 * it->seconds[1]);
    }
}

// A built-in op has a pipeline for each form, so only its failures are listed.
static void print_pipelines(const struct check *check)
{
    for (const struct pipeline_finding *it = check->pipelines;
         it < check->pipelines + check->pipeline_count; it++) {
        if (it->difference) {
            printf("FAILED %s\n", it->difference);
        }
        if (it->failure) {
            printf("FAILED %s\n", it->failure);
        }
        if (!it->record->is_built_in) {
            print_own_pipeline(it);
        }
    }
}

void print_check(const struct check *check, const char *notes)
{
    const kiln_device_info *device = &check->device.info;
    const size_t *totals = check->totals;
    printf("%s, driver %s\n%s", device->name, device->driver_version, notes ? notes : "");
    print_pipelines(check);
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
        printf("; %zu general kernels ran cleanly, but have no known answers", totals[VERDICT_RAN]);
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

static void add_pipelines(cJSON *root, const struct check *check)
{
    cJSON *list = cJSON_AddArrayToObject(root, "pipelines");
    for (const struct pipeline_finding *it = check->pipelines;
         it < check->pipelines + check->pipeline_count; it++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(list, item);
        cJSON_AddStringToObject(item, "pipeline", it->record->name);
        cJSON_AddStringToObject(item, "result", verdict_names[pipeline_verdict(it)]);
        cJSON_AddNumberToObject(item, "calls", it->runs);
        cJSON_AddNumberToObject(item, "compared", (double)it->compared);
        cJSON_AddBoolToObject(item, "gave_answers", it->gave_answers);
        // A null text adds nothing.
        cJSON_AddStringToObject(item, "first_difference", it->difference);
        cJSON_AddStringToObject(item, "cause", it->failure ? it->failure : it->refusal);
        cJSON_AddStringToObject(item, "timed_call", it->timed);
        for (size_t step = 0; step < KILN_COUNT(it->seconds) && it->seconds[step] > 0; step++) {
            cJSON_AddNumberToObject(item, step == 0 ? "seconds" : "step_seconds",
                                    it->seconds[step]);
        }
    }
}

void print_check_as_json(const struct check *check, const char *notes)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "kiln", kiln_version());
    add_device(root, check);
    cJSON_AddStringToObject(root, "notes", notes);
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
    add_pipelines(root, check);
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
