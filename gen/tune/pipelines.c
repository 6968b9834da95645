#include "tune/pipelines.h"

#include "check/nodes.h"
#include "support/stopwatch.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_TRACES = 3, MOST_TRACES = 30, BUSY_FROM_ONE_IN = 50 };

struct timing {
    kiln_context *trusted;
    double logarithms;
    int steps;
    struct buffer *busy;
};

// Of one strategy's launches, or with null of all. Waits count for nothing.
static kiln_launch_info total_of(const kiln_trace *trace, const char *strategy)
{
    kiln_launch_info total = {0};
    kiln_launch_info launch;
    for (size_t at = 0; kiln_trace_get_launch(trace, at, &launch, sizeof launch) == KILN_OK; at++) {
        if (!strategy || strcmp(launch.strategy, strategy) == 0) {
            total.seconds += launch.seconds;
            total.bytes += launch.bytes;
        }
    }
    return total;
}

static void add_busy(const kiln_trace *trace, struct buffer *busy)
{
    const double least = total_of(trace, NULL).seconds / BUSY_FROM_ONE_IN;
    struct buffer seen = {0};
    buffer_add_text(&seen, " "); // memmem takes no null pointer.
    kiln_launch_info launch;
    for (size_t at = 0; kiln_trace_get_launch(trace, at, &launch, sizeof launch) == KILN_OK; at++) {
        char *word = format_text(" %s ", launch.strategy);
        if (!memmem(seen.data, seen.size, word, strlen(word))) {
            buffer_add_text(&seen, word);
            buffer_add_text(busy, total_of(trace, launch.strategy).seconds >= least ? word : "");
        }
        free(word);
    }
    free(seen.data);
}

// The device's own times leave out the host's, which no parameter changes.
static kiln_status time_step(void *user, const struct kiln_probe_step *step)
{
    struct timing *timing = user;
    const double end = seconds_now() + 0.5;
    double best = 0;
    for (int count = 0; count < LEAST_TRACES || (count < MOST_TRACES && seconds_now() < end);
         count++) {
        kiln_trace *trace = NULL;
        KILN_TRY(kiln_runner_trace(step->runner, &trace));
        const kiln_launch_info total = total_of(trace, NULL);
        best = fmax(best, total.seconds > 0 ? (double)total.bytes / total.seconds * 1e-9 : 0);
        if (count == LEAST_TRACES - 1) {
            add_busy(trace, timing->busy);
        }
        kiln_trace_destroy(trace);
    }
    timing->logarithms += best > 0 ? log(best) : 0;
    timing->steps += best > 0;
    return KILN_OK;
}

static kiln_status check_and_time(kiln_context *context, const struct kiln_probe *probe,
                                  struct timing *timing, bool *was_taken)
{
    const uint32_t kernels = probe->loaded->bundle->catalog.count[KILN_KERNELS];
    struct evidence evidence = evidence_of_nothing(kernels);
    kiln_status status = compare_nodes(context, timing->trusted, probe, NULL, &evidence, was_taken);
    if (status == KILN_OK && evidence.differences.size > 0) {
        status = KILN_FAIL(KILN_WRONG_RESULT, "%s",
                           (const char *)evidence.differences.data + sizeof(uint32_t));
    } else if (status == KILN_OK && *was_taken) {
        status = kiln_probe_run(context, probe, (struct kiln_probe_reader){time_step, timing});
    }
    free(evidence.verdicts);
    free(evidence.differences.data);
    return status;
}

static kiln_status time_pipeline(kiln_context *context, const struct choices *choices,
                                 const struct kiln_pipeline_record *record, struct timing *timing)
{
    kiln_status status = KILN_OK;
    bool was_taken = false;
    for (int attempt = 0; status == KILN_OK && !was_taken && attempt < MOST_ATTEMPTS; attempt++) {
        struct kiln_probe probe = {.loaded = context->bundles, .pipeline = record};
        if (draw_probe(&context->bundles->bundle->catalog, choices, attempt, &probe) == KILN_OK) {
            status = check_and_time(context, &probe, timing, &was_taken);
        }
        drawn_probe_free(&probe);
    }
    return status;
}

kiln_status time_pipelines(kiln_context *context, kiln_context *trusted,
                           const struct choices *choices, double *gbps, struct buffer *busy)
{
    const struct kiln_catalog *catalog = &context->bundles->bundle->catalog;
    struct timing timing = {.trusted = trusted, .busy = busy};
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        if (kiln_pipeline_is_own(&catalog->pipelines[at])) {
            KILN_TRY(time_pipeline(context, choices, &catalog->pipelines[at], &timing));
        }
    }
    if (timing.steps == 0) {
        return KILN_INVALID("none takes a probe; give their sizes with --probe");
    }
    *gbps = exp(timing.logarithms / timing.steps);
    return KILN_OK;
}
