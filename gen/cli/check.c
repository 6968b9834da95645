#include "bake/target.h"
#include "cli/commands.h"

#include <stdlib.h>

static bool has_binaries(const struct kiln_catalog *catalog)
{
    for (uint32_t at = 0; at < catalog->count[KILN_TARGETS]; at++) {
        if (catalog->targets[at].kind == KILN_TARGET_BINARY) {
            return true;
        }
    }
    return false;
}

// Its pipelines then run as they would after `bake --check`, without the kernels that fail.
static kiln_status bake_in_memory(const struct arguments *arguments, struct check *check,
                                  char **notes)
{
    const struct bake_settings settings = compile_settings_from(arguments);
    struct destination device;
    struct builder source = {0};
    struct builder chosen = {0};
    struct baking baking = {.source = &chosen, .destination = &device, .settings = &settings};
    kiln_bundle_destroy(check->bundle);
    check->bundle = NULL;
    check->withholds_failed = true;
    kiln_status status = builder_load(&source, arguments->operands[0]);
    status = status == KILN_OK ? destination_for_device(check->device_name, &device) : status;
    if (status == KILN_OK) {
        status = choose_source(&source, option(arguments, OPTION_PROFILE), &device, &chosen);
    }
    status = status == KILN_OK ? baking_run(&baking, 0) : status;
    status = status == KILN_OK ? load_baked(&baking, 0, &source, check) : status;
    *notes = baking.notes.data ? format_text("%s", (const char *)baking.notes.data) : NULL;
    baking_free(&baking);
    builder_free(&chosen);
    builder_free(&source);
    return status;
}

static kiln_status conclude(const struct check *check)
{
    const size_t failed = check->totals[VERDICT_FAILED];
    if (failed > 0) {
        return KILN_FAIL(KILN_DRIVER_ERROR, "%zu kernel%s failed; %s", failed,
                         failed > 1 ? "s" : "",
                         failed == check->finding_count
                             ? "since all did, see that the driver's cache folder has room, and "
                               "lets programs run"
                             : "build or bake with --check to leave out the fast ones among them");
    }
    for (size_t at = 0; at < check->pipeline_count; at++) {
        if (check->pipelines[at].failure) {
            return KILN_FAIL(KILN_DRIVER_ERROR, "%s", check->pipelines[at].failure);
        }
        if (check->pipelines[at].refusal && check->choices.count > 0 &&
            kiln_pipeline_is_own(check->pipelines[at].record)) {
            return KILN_INVALID("%s refuses what --probe chose: %s",
                                check->pipelines[at].record->name, check->pipelines[at].refusal);
        }
    }
    return KILN_OK;
}

static kiln_status check_and_report(const struct arguments *arguments, struct check *check,
                                    char **notes)
{
    KILN_TRY(kiln_bundle_open(arguments->operands[0], &check->bundle));
    KILN_TRY(choices_check(&check->choices, &check->bundle->catalog));
    if (!has_binaries(&check->bundle->catalog)) {
        KILN_TRY(bake_in_memory(arguments, check, notes));
    } else if (option(arguments, OPTION_PROFILE)) {
        usage_error("%s has binaries, so --profile has nothing to choose", arguments->operands[0]);
    }
    KILN_TRY(check_kernels(check));
    KILN_TRY(check->times_pipelines ? check_speeds(check) : KILN_OK);
    KILN_TRY(check_pipelines(check));
    (option(arguments, OPTION_JSON) ? print_check_as_json : print_check)(check, *notes);
    return conclude(check);
}

static kiln_status check(const struct arguments *arguments)
{
    struct check session = {.device_name = option(arguments, OPTION_DEVICE),
                            .tag = option(arguments, OPTION_TAG),
                            .calls = check_calls_from(arguments),
                            .choices = choices_from(arguments),
                            .times_pipelines = !option(arguments, OPTION_NO_TIMING)};
    char *notes = NULL;
    const kiln_status status = check_and_report(arguments, &session, &notes);
    free(notes);
    check_free(&session);
    return status;
}

const struct command check_command = {
    .name = "check",
    .synopsis = "app.kiln",
    .summary = "Run every kernel and pipeline on this machine's device, and judge the results.",
    .least_operands = 1,
    .most_operands = 1,
    .options =
        OPTIONS(OPTION_DEVICE, OPTION_TAG, OPTION_JSON, OPTION_CALLS, OPTION_PROBE,
                OPTION_NO_TIMING, OPTION_PROFILE, OPTION_JOBS, OPTION_CACHE, OPTION_NO_CACHE),
    .run = check,
};
