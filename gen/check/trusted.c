// Devices round differently, and a model may magnify that. So each probe runs a few times more with
// its inputs and every node's result shaken, and an output's tolerance follows from how far it then
// moves.
#include "check/trusted.h"

#include "check/elements.h"
#include "check/observer.h"
#include "probe/answers.h"
#include "shape/type.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHAKEN_RUNS = 3, MOST_PROBES = 6 };

static const double margin = 2;
static const double loosest = 0.7; // Of an output's norm. A tolerance past it would prove nothing.

struct taking {
    struct kiln_answer_record *answers;
    size_t count;
    size_t compared; // Those that the shaken run under way has given.
    uint64_t random;
};

// The worker sends one, and then the answers.
struct chosen_probe {
    int attempt;
    size_t telling; // Answers that are steady, and not all zero.
    size_t count;
};

struct storing {
    struct check *check;
    struct builder *bundle;
    const struct kiln_pipeline_record *record;
};

static kiln_status shake(void *user, const struct node_result *result)
{
    shake_elements(&result->place->geometry, result->elements, &((struct taking *)user)->random);
    return KILN_OK;
}

static kiln_status take_outputs(void *user, const struct kiln_probe_step *step)
{
    struct taking *it = user;
    for (size_t at = 0; at < kiln_runner_output_count(step->runner); at++) {
        kiln_output_info output;
        KILN_TRY(kiln_runner_get_output(step->runner, at, &output, sizeof output));
        if (!output.is_state) {
            it->answers = grow_array(it->answers, it->count, sizeof *it->answers);
            struct kiln_answer_record *answer = &it->answers[it->count++];
            KILN_TRY(kiln_answer_take(step, output.name, answer));
            if (kiln_type_is_float(output.type)) {
                answer->tolerance.value = margin * relative_error(output.type) * answer->norm.value;
            }
        }
    }
    return KILN_OK;
}

static kiln_status widen_tolerances(void *user, const struct kiln_probe_step *step)
{
    struct taking *it = user;
    for (; it->compared < it->count && it->answers[it->compared].step == step->number;
         it->compared++) {
        struct kiln_answer_record *answer = &it->answers[it->compared];
        struct kiln_answer_record shaken;
        KILN_TRY(kiln_answer_take(step, answer->name, &shaken));
        const double tolerance = margin * kiln_answer_distance(answer, &shaken);
        answer->tolerance.value =
            isnan(tolerance) ? INFINITY : fmax(answer->tolerance.value, tolerance);
    }
    return KILN_OK;
}

static bool has_no_numbers(const struct kiln_answer_record *answer)
{
    return answer->not_finite > 0 && answer->norm.value == 0;
}

static bool is_steady(const struct kiln_answer_record *answer)
{
    return !has_no_numbers(answer) && isfinite(answer->tolerance.value) &&
           answer->tolerance.value <= loosest * answer->norm.value;
}

static kiln_status take_answers(kiln_context *context, const struct kiln_probe *probe,
                                struct taking *it)
{
    alarm(SECONDS_FOR_A_PROBE);
    KILN_TRY(run_observed(context, probe, (struct observer){.after_step = {take_outputs, it}}));
    const struct observer observer = {
        .after_node = shake, .after_step = {widen_tolerances, it}, .user = it};
    kiln_status status = KILN_OK;
    for (int run = 0; status == KILN_OK && run < SHAKEN_RUNS; run++) {
        struct kiln_probe shaken = shaken_probe(probe, &it->random);
        it->compared = 0;
        status = run_observed(context, &shaken, observer);
        drawn_probe_free(&shaken);
    }
    return status;
}

static struct chosen_probe appraise(int attempt, const struct taking *it)
{
    struct chosen_probe chosen = {attempt, 0, it->count};
    for (const struct kiln_answer_record *answer = it->answers; answer < it->answers + it->count;
         answer++) {
        chosen.telling += is_steady(answer) && answer->norm.value > 0 && answer->not_finite == 0;
    }
    return chosen;
}

// Looks for a probe whose answers all tell something, or else gives the best of a few. Returns how
// many the pipeline took.
static int search(const struct storing *storing, kiln_context *context, bool is_tiny,
                  struct buffer *result)
{
    const struct check *check = storing->check;
    struct chosen_probe best = {.count = 1};
    int taken = 0;
    for (int attempt = 0;
         attempt < MOST_ATTEMPTS && taken < MOST_PROBES && best.telling < best.count; attempt++) {
        struct kiln_probe probe = {.loaded = context->bundles, .pipeline = storing->record};
        struct taking it = {0};
        if (attempt_is_tiny(attempt) == is_tiny &&
            draw_probe(&check->bundle->catalog, &check->choices, attempt, &probe) == KILN_OK &&
            take_answers(context, &probe, &it) == KILN_OK &&
            (taken++ == 0 || appraise(attempt, &it).telling > best.telling)) {
            best = appraise(attempt, &it);
            result->size = 0;
            buffer_add(result, &best, sizeof best);
            buffer_add(result, it.answers, it.count * sizeof *it.answers);
        }
        drawn_probe_free(&probe);
        free(it.answers);
    }
    return taken;
}

// Tiny sizes reach few kernels, so they are the last resort.
static kiln_status find_probe(void *user, size_t job, struct buffer *result)
{
    kiln_context *context = NULL;
    (void)job;
    KILN_TRY(check_open_context(((struct storing *)user)->check, &context));
    return search(user, context, false, result) > 0 || search(user, context, true, result) > 0
               ? KILN_OK
               : KILN_INVALID("it refused each call that was drawn, as in: %s; choose sizes and "
                              "values with --probe",
                              kiln_last_error());
}

static void print_answer(const struct kiln_answer_record *answer)
{
    const char *run = answer->step > 0 ? ", in a second run," : "";
    if (has_no_numbers(answer)) {
        printf("  %s%s is not finite, so it is left out\n", answer->name, run);
    } else if (!is_steady(answer)) {
        printf("  %s%s depends too much on rounding, so it is left out\n", answer->name, run);
    } else if (answer->norm.value > 0) {
        printf("  %s%s must agree to %.2g of its norm\n", answer->name, run,
               answer->tolerance.value / answer->norm.value);
    } else {
        printf("  %s%s is empty or zero, which proves little\n", answer->name, run);
    }
}

// The worker is a fork, so the names in its answers are this process's too.
static kiln_status add_rows(void *user, size_t job, kiln_status status, struct kiln_bytes result)
{
    const struct storing *it = user;
    (void)job;
    KILN_TRY(status);
    struct chosen_probe chosen;
    memcpy(&chosen, result.data, sizeof chosen);
    struct kiln_probe probe = {.pipeline = it->record};
    KILN_TRY(draw_probe(&it->check->bundle->catalog, &it->check->choices, chosen.attempt, &probe));
    char *text = format_probe(&probe);
    printf("%s: took its answers to %s\n", it->record->name, text);
    free(text);
    for (size_t at = 0; at < probe.row_count; at++) {
        builder_add(it->bundle, KILN_PROBES, &probe.rows[at]);
    }
    drawn_probe_free(&probe);
    size_t steady = 0;
    for (size_t at = 0; at < chosen.count; at++) {
        struct kiln_answer_record answer;
        memcpy(&answer, result.data + sizeof chosen + at * sizeof answer, sizeof answer);
        print_answer(&answer);
        if (is_steady(&answer)) {
            builder_add(it->bundle, KILN_ANSWERS, &answer);
            steady++;
        }
    }
    return steady > 0
               ? KILN_OK
               : KILN_INVALID(
                     chosen.count > 0
                         ? "none of its outputs can be compared; --probe chooses other inputs"
                         : "all of its outputs are state, which is not compared");
}

kiln_status store_answers(struct check *trusted, struct builder *bundle)
{
    const struct kiln_catalog *catalog = &trusted->bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        struct storing it = {trusted, bundle, &catalog->pipelines[at]};
        struct work work = check_work(NULL, 1, &it);
        work.run = find_probe;
        work.collect = add_rows;
        const kiln_status status = kiln_pipeline_is_own(it.record) ? work_run(&work) : KILN_OK;
        if (status != KILN_OK) {
            return KILN_FAIL(status, "cannot store the answers of %s: %s", it.record->name,
                             kiln_last_error());
        }
    }
    return bundle->catalog.count[KILN_ANSWERS] > 0
               ? KILN_OK
               : KILN_INVALID("--answers is for pipelines, and the manifest declares none; `kiln "
                              "check` knows the answers of built-in ops");
}
