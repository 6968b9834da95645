// Runs each pipeline of the user's whole: against its stored answers, and against the clock.
#include "check/check.h"
#include "check/trial.h"
#include "probe/answers.h"
#include "support/stopwatch.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_TIMED_RUNS = 31, SECONDS_OF_TIMING = 2 };

// What a worker sends back.
struct outcome {
    bool gave_answers;
    double seconds[2];
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// As an application would: from host memory to the first output in host memory.
static kiln_status time_run(const struct kiln_probe_step *step, double *seconds)
{
    kiln_output output;
    KILN_TRY(step->number == 0 ? kiln_runner_reset(step->runner) : KILN_OK);
    const double start = seconds_now();
    KILN_TRY(kiln_probe_step_run(step));
    KILN_TRY(kiln_runner_read(step->runner, NULL, &output, sizeof output));
    *seconds = seconds_now() - start;
    return KILN_OK;
}

static kiln_status time_step(void *user, const struct kiln_probe_step *step)
{
    double seconds[MOST_TIMED_RUNS];
    size_t count = 0;
    kiln_status status = KILN_OK;
    for (const double end = seconds_now() + SECONDS_OF_TIMING;
         status == KILN_OK && count < MOST_TIMED_RUNS && (count < 3 || seconds_now() < end);) {
        status = time_run(step, &seconds[count]);
        count += status == KILN_OK;
    }
    // A cache that has filled only ends the timing.
    KILN_TRY(status == KILN_DRIVER_ERROR ? status : KILN_OK);
    qsort(seconds, count, sizeof *seconds, by_value);
    ((struct outcome *)user)->seconds[step->number] = count > 0 ? seconds[count / 2] : 0;
    return KILN_OK;
}

static bool is_timed(const struct check *check, const struct pipeline_finding *finding)
{
    return check->times_pipelines && finding->runs > 0 && kiln_pipeline_is_own(finding->record);
}

static kiln_status try_model(void *user, size_t job, struct buffer *result)
{
    const struct check *check = user;
    const struct pipeline_finding *finding = &check->pipelines[job];
    struct outcome outcome = {.gave_answers =
                                  kiln_has_answers(&check->bundle->catalog, finding->record)};
    kiln_context *context = NULL;
    KILN_TRY(check_open_context(check, &context));
    offer_all_but(context, check->is_withheld);
    worker_announce("running it whole");
    alarm(SECONDS_FOR_A_PROBE);
    KILN_TRY(outcome.gave_answers ? kiln_answers_check(context, context->bundles, finding->record)
                                  : KILN_OK);
    struct kiln_probe probe = {.loaded = context->bundles, .pipeline = finding->record};
    kiln_status status = KILN_OK;
    if (is_timed(check, finding)) {
        draw_probe(&check->bundle->catalog, &check->choices, finding->first_attempt, &probe);
        status = kiln_probe_run(context, &probe, (struct kiln_probe_reader){time_step, &outcome});
    }
    drawn_probe_free(&probe);
    alarm(0);
    buffer_add(result, &outcome, sizeof outcome);
    return status;
}

static kiln_status record_model(void *user, size_t job, kiln_status status,
                                struct kiln_bytes result)
{
    const struct check *check = user;
    struct pipeline_finding *finding = &check->pipelines[job];
    if (status != KILN_OK) {
        if (!finding->failure) {
            finding->failure =
                status == KILN_WRONG_RESULT
                    ? format_text("%s", kiln_last_error())
                    : format_text("%s: %s", finding->record->name, kiln_last_error());
        }
        return KILN_OK;
    }
    struct outcome outcome;
    memcpy(&outcome, result.data, sizeof outcome);
    finding->gave_answers = outcome.gave_answers;
    memcpy(finding->seconds, outcome.seconds, sizeof outcome.seconds);
    struct kiln_probe probe = {.pipeline = finding->record};
    if (outcome.seconds[0] > 0) {
        draw_probe(&check->bundle->catalog, &check->choices, finding->first_attempt, &probe);
        finding->timed = format_probe(&probe);
    }
    drawn_probe_free(&probe);
    return KILN_OK;
}

kiln_status check_models(struct check *check)
{
    struct work work = check_work("running pipelines", check->pipeline_count, check);
    work.run = try_model;
    work.collect = record_model;
    work.waits_out_shortages = true;
    return work_run(&work);
}
