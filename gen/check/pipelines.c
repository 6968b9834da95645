// Checks each pipeline of a bundle at a few sizes, and adds what it finds to the kernels' findings.
#include "base/numbers.h"
#include "check/nodes.h"
#include "engines/table.h"

#include <stdlib.h>
#include <unistd.h>

enum { CALLS_FOR_A_RUN = 8 };

// What a worker sends back. A verdict for each of the catalog's kernels follows, and then either
// the evidence's differences or, if there was no run, why the first probe was refused.
struct tally {
    int runs;
    int first_attempt; // Of those that ran.
    size_t compared;
};

// The kernel that takes a failed one's place must be compared too.
static kiln_status compare_until_right(const struct check *check, kiln_context *context,
                                       const struct kiln_probe *probe, struct evidence *evidence,
                                       bool *was_taken)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    size_t known = 0;
    do {
        known = evidence->differences.size;
        alarm(SECONDS_FOR_A_PROBE);
        KILN_TRY(compare_nodes(context, context, probe, check->is_withheld, evidence, was_taken));
        for (uint32_t at = 0; check->withholds_failed && at < catalog->count[KILN_KERNELS]; at++) {
            check->is_withheld[catalog->kernels[at].program] |=
                evidence->verdicts[at] == VERDICT_FAILED;
        }
    } while (check->withholds_failed && evidence->differences.size > known);
    return KILN_OK;
}

static kiln_status try_attempt(const struct check *check, const struct kiln_pipeline_record *record,
                               int attempt, struct evidence *evidence, bool *was_taken)
{
    kiln_context *context = NULL;
    KILN_TRY(check_open_context(check, &context));
    struct kiln_probe probe = {.loaded = context->bundles, .pipeline = record};
    kiln_status status = KILN_OK;
    if (draw_probe(&check->bundle->catalog, &check->choices, attempt, &probe) == KILN_OK) {
        char *text = format_probe(&probe);
        worker_announce(text);
        status = compare_until_right(check, context, &probe, evidence, was_taken);
        alarm(0);
        if (status != KILN_OK) {
            kiln_set_error("%s, with %s", kiln_last_error(), text);
        }
        free(text);
    }
    drawn_probe_free(&probe);
    return status;
}

static kiln_status try_pipeline(void *user, size_t job, struct buffer *result)
{
    const struct check *check = user;
    const struct kiln_pipeline_record *record = check->pipelines[job].record;
    const uint32_t kernels = check->bundle->catalog.count[KILN_KERNELS];
    struct evidence evidence = evidence_of_nothing(kernels);
    struct tally tally = {0};
    char *refusal = NULL;
    kiln_status status = KILN_OK;
    const int64_t wanted = kiln_ceil_div(check->calls, CALLS_FOR_A_RUN);
    int attempt = kiln_has_answers(&check->bundle->catalog, record) && check->choices.count == 0
                      ? STORED_PROBE
                      : 0;
    while (status == KILN_OK && attempt < MOST_ATTEMPTS && tally.runs < wanted) {
        bool was_taken = false;
        status = try_attempt(check, record, attempt, &evidence, &was_taken);
        tally.first_attempt = tally.runs == 0 ? attempt : tally.first_attempt;
        tally.runs += was_taken;
        refusal = refusal ? refusal : format_text("%s", kiln_last_error());
        attempt = was_taken ? attempt_at_other_sizes(attempt) : attempt + 1;
    }
    tally.compared = evidence.compared;
    buffer_add(result, &tally, sizeof tally);
    buffer_add(result, evidence.verdicts, kernels * sizeof(enum verdict));
    if (tally.runs > 0) {
        buffer_add(result, evidence.differences.data, evidence.differences.size);
    } else if (refusal) {
        buffer_add(result, refusal, strlen(refusal) + 1);
    }
    free(refusal);
    free(evidence.verdicts);
    free(evidence.differences.data);
    return status;
}

// A failure outweighs a pass, and a pass outweighs a mere run.
static void add_verdict(struct check *check, uint32_t kernel, enum verdict verdict,
                        const char *cause)
{
    for (struct finding *it = check->findings; it < check->findings + check->finding_count; it++) {
        if (it->kernel == &check->bundle->catalog.kernels[kernel] &&
            it->verdict != VERDICT_FAILED && (cause || verdict < it->verdict)) {
            check->totals[it->verdict]--;
            check->totals[it->verdict = verdict]++;
            it->cause = cause ? format_text("%s", cause) : NULL;
        }
    }
}

static void record_differences(struct check *check, struct pipeline_finding *finding,
                               const uint8_t *next, const uint8_t *end)
{
    while (next < end) {
        const char *cause = (const char *)next + sizeof(uint32_t);
        add_verdict(check, (uint32_t)kiln_load_le(next, sizeof(uint32_t)), VERDICT_FAILED, cause);
        if (!finding->difference) {
            finding->difference = format_text("%s", cause);
        }
        next = (const uint8_t *)cause + strlen(cause) + 1;
    }
}

static kiln_status record_pipeline(void *user, size_t job, kiln_status status,
                                   struct kiln_bytes result)
{
    struct check *check = user;
    struct pipeline_finding *finding = &check->pipelines[job];
    if (status != KILN_OK) {
        finding->failure = format_text("%s: %s", finding->record->name, kiln_last_error());
        return KILN_OK;
    }
    struct tally tally;
    memcpy(&tally, result.data, sizeof tally);
    const uint8_t *next = result.data + sizeof tally;
    for (uint32_t at = 0; at < check->bundle->catalog.count[KILN_KERNELS]; at++) {
        add_verdict(check, at, (enum verdict)kiln_load_le(next, sizeof(enum verdict)), NULL);
        next += sizeof(enum verdict);
    }
    finding->runs = tally.runs;
    finding->first_attempt = tally.first_attempt;
    finding->compared = tally.compared;
    if (tally.runs > 0) {
        record_differences(check, finding, next, result.data + result.size);
    } else {
        finding->refusal = format_text("%s", (const char *)next);
    }
    return KILN_OK;
}

static void withhold_failed(struct check *check)
{
    for (size_t at = 0; check->withholds_failed && at < check->finding_count; at++) {
        const struct kiln_kernel *kernel = check->findings[at].kernel;
        check->is_withheld[kernel->program] |=
            check->findings[at].verdict == VERDICT_FAILED &&
            kiln_program_is_dispensable(&check->bundle->catalog, kernel->program);
    }
}

kiln_status check_pipelines(struct check *check)
{
    const struct kiln_catalog *catalog = &check->bundle->catalog;
    check->is_withheld = allocate_zeroed(catalog->count[KILN_PROGRAMS] + 1, sizeof(bool));
    check->pipelines =
        allocate_zeroed(catalog->count[KILN_PIPELINES] + 1, sizeof *check->pipelines);
    for (uint32_t at = 0; check->calls > 0 && at < catalog->count[KILN_PIPELINES]; at++) {
        if (!kiln_pipeline_is_body(&catalog->pipelines[at])) {
            check->pipelines[check->pipeline_count++].record = &catalog->pipelines[at];
        }
    }
    withhold_failed(check);
    struct work work = check_work("checking pipelines", check->pipeline_count, check);
    work.run = try_pipeline;
    work.collect = record_pipeline;
    work.waits_out_shortages = true;
    KILN_TRY(work_run(&work));
    withhold_failed(check);
    return check_models(check);
}

enum verdict pipeline_verdict(const struct pipeline_finding *finding)
{
    if (finding->difference || finding->failure) {
        return VERDICT_FAILED;
    }
    if (finding->compared > 0 || finding->gave_answers) {
        return VERDICT_PASSED;
    }
    return finding->runs > 0 ? VERDICT_RAN : VERDICT_UNREACHED;
}
