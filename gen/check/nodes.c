#include "check/nodes.h"

#include "check/elements.h"
#include "check/observer.h"
#include "check/trial.h"
#include "engines/table.h"
#include "shape/type.h"

#include <stdlib.h>

enum { SWAYS_ALLOWED = 4 };

struct comparison {
    const struct kiln_probe *probe;
    kiln_context *trusted; // It gives the general results.
    struct evidence *evidence;
    struct buffer general; // The elements of every result of the first run, in order.
    size_t judged;         // The bytes of those that the second run has passed,
    size_t spoiled;        // and of those that it has begun.
    size_t result_count;
    size_t number; // Of the next result.
    bool differs;
    double
        *sways; // For each result, how far shaking its node's inputs moves it. Null until needed.
    uint64_t random;
};

static enum verdict *verdict_of(const struct comparison *it, const struct kiln_kernel *kernel)
{
    return &it->evidence->verdicts[kernel - it->probe->loaded->bundle->catalog.kernels];
}

static void note_launch(void *user, const struct kiln_kernel *kernel)
{
    enum verdict *verdict = verdict_of(user, kernel);
    if (*verdict == VERDICT_UNREACHED) {
        *verdict = kiln_strategy_of(kernel)->always ? VERDICT_RAN : VERDICT_PASSED;
    }
}

static kiln_status keep(void *user, const struct node_result *result)
{
    struct comparison *it = user;
    buffer_add(&it->general, result->elements, result->bytes);
    it->result_count++;
    return KILN_OK;
}

static kiln_status next_general(const struct comparison *it, const struct node_result *result,
                                size_t *passed, const uint8_t **general)
{
    if (it->number >= it->result_count || result->bytes > it->general.size - *passed) {
        return KILN_FAIL(KILN_WRONG_RESULT, "it has more results than with general kernels");
    }
    *general = it->general.data + *passed;
    *passed += result->bytes;
    return KILN_OK;
}

// The memory may still hold the first run's result, which would hide an element left unwritten.
static kiln_status spoil(void *user, const struct node_result *result)
{
    struct comparison *it = user;
    const uint8_t *general = NULL;
    KILN_TRY(next_general(it, result, &it->spoiled, &general));
    for (size_t at = 0; result->fast && result->is_in_use && at < result->bytes; at++) {
        result->elements[at] = (uint8_t)~general[at];
    }
    return KILN_OK;
}

static kiln_status measure_sway(void *user, const struct node_result *result)
{
    struct comparison *it = user;
    const struct kiln_geometry *geometry = &result->place->geometry;
    const uint8_t *general = NULL;
    KILN_TRY(next_general(it, result, &it->judged, &general));
    it->sways[it->number++] = results_distance(geometry, result->elements, general);
    memcpy(result->elements, general, result->bytes);
    if (kiln_type_is_float(geometry->desc.type)) {
        shake_elements(geometry, result->elements, &it->random);
    }
    return KILN_OK;
}

static void judge(struct comparison *it, const struct node_result *result, const uint8_t *general)
{
    const struct kiln_recipe *recipe = &result->plan->recipe;
    const struct kiln_result_place *place = result->place;
    const struct kiln_recipe_node *node = &recipe->nodes[place->node];
    struct evidence *evidence = it->evidence;
    enum verdict *verdict = verdict_of(it, result->fast->kernel);
    evidence->compared += !it->sways;
    if (*verdict == VERDICT_FAILED ||
        compare_results(&place->geometry, node->flops > 0 ? place->input_type : KILN_NO_TYPE,
                        result->elements, general) == KILN_OK) {
        return;
    }
    it->differs = true;
    if (!it->sways || results_distance(&place->geometry, result->elements, general) <=
                          SWAYS_ALLOWED * it->sways[it->number]) {
        return;
    }
    char *call = format_probe(it->probe);
    char *cause = format_text("%s, node \"%s\"%s%s: %s, with %s", recipe->name, node->label,
                              *node->origin ? " at " : "", node->origin, kiln_last_error(), call);
    *verdict = VERDICT_FAILED;
    buffer_add_number(&evidence->differences, sizeof(uint32_t),
                      (uint64_t)(verdict - evidence->verdicts));
    buffer_add(&evidence->differences, cause, strlen(cause) + 1);
    free(cause);
    free(call);
}

static kiln_status judge_and_replace(void *user, const struct node_result *result)
{
    struct comparison *it = user;
    const uint8_t *general = NULL;
    KILN_TRY(next_general(it, result, &it->judged, &general));
    if (result->fast) {
        judge(it, result, general);
    }
    it->number++;
    memcpy(result->elements, general, result->bytes);
    return KILN_OK;
}

static kiln_status run_fast(kiln_context *context, struct comparison *it, const bool *is_withheld)
{
    it->judged = it->spoiled = it->number = 0;
    offer_all_but(context, is_withheld);
    return run_observed(context, it->probe,
                        (struct observer){.before_node = spoil,
                                          .after_node = judge_and_replace,
                                          .after_launch = note_launch,
                                          .judges_all = it->trusted != context,
                                          .user = it});
}

// A node may magnify rounding, as the sine of a long sum does. So a difference counts only if it is
// well over what shaking the node's inputs does to the general kernel's result.
static kiln_status judge_differences(kiln_context *context, struct comparison *it,
                                     const bool *is_withheld)
{
    struct kiln_probe shaken = shaken_probe(it->probe, &it->random);
    it->sways = allocate_zeroed(it->result_count, sizeof *it->sways);
    it->judged = it->number = 0;
    shaken.loaded = it->trusted->bundles;
    offer_only(it->trusted, NULL);
    // If it takes another branch and fails, the later nodes get no allowance.
    run_observed(it->trusted, &shaken, (struct observer){.after_node = measure_sway, .user = it});
    drawn_probe_free(&shaken);
    return run_fast(context, it, is_withheld);
}

struct evidence evidence_of_nothing(uint32_t kernel_count)
{
    enum verdict *verdicts = allocate_zeroed(kernel_count + 1, sizeof *verdicts);
    for (uint32_t at = 0; at < kernel_count; at++) {
        verdicts[at] = VERDICT_UNREACHED;
    }
    return (struct evidence){.verdicts = verdicts};
}

kiln_status compare_nodes(kiln_context *context, kiln_context *trusted,
                          const struct kiln_probe *probe, const bool *is_withheld,
                          struct evidence *evidence, bool *was_taken)
{
    struct comparison it = {.probe = probe, .trusted = trusted, .evidence = evidence};
    struct kiln_probe general = *probe;
    general.loaded = trusted->bundles;
    offer_only(trusted, NULL);
    kiln_status status = run_observed(
        trusted, &general,
        (struct observer){.after_node = keep, .after_launch = note_launch, .user = &it});
    *was_taken = status == KILN_OK;
    if (*was_taken) {
        status = run_fast(context, &it, is_withheld);
        status =
            status == KILN_OK && it.differs ? judge_differences(context, &it, is_withheld) : status;
    } else if (status != KILN_DRIVER_ERROR) {
        status = KILN_OK;
    }
    free(it.general.data);
    free(it.sways);
    return status;
}
