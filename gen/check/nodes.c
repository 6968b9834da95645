#include "check/nodes.h"

#include "check/elements.h"
#include "check/observer.h"
#include "check/trial.h"
#include "engines/table.h"

#include <stdlib.h>

struct comparison {
    const struct kiln_probe *probe;
    struct evidence *evidence;
    struct buffer general; // The elements of every result of the first run, in order.
    size_t judged;         // The bytes of those that the second run has passed,
    size_t spoiled;        // and of those that it has begun.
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
    buffer_add(&((struct comparison *)user)->general, result->elements, result->bytes);
    return KILN_OK;
}

static kiln_status next_general(const struct comparison *it, const struct node_result *result,
                                size_t *passed, const uint8_t **general)
{
    if (result->bytes > it->general.size - *passed) {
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

static void judge(const struct comparison *it, const struct node_result *result,
                  const uint8_t *general)
{
    const struct kiln_recipe *recipe = &result->plan->recipe;
    const struct kiln_result_place *place = result->place;
    const struct kiln_recipe_node *node = &recipe->nodes[place->node];
    struct evidence *evidence = it->evidence;
    enum verdict *verdict = verdict_of(it, result->fast->kernel);
    evidence->compared++;
    if (*verdict == VERDICT_FAILED ||
        compare_results(&place->geometry, node->flops > 0 ? place->input_type : KILN_NO_TYPE,
                        result->elements, general) == KILN_OK) {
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
    memcpy(result->elements, general, result->bytes);
    return KILN_OK;
}

kiln_status compare_nodes(kiln_context *context, const struct kiln_probe *probe,
                          const bool *is_withheld, struct evidence *evidence, bool *was_taken)
{
    struct comparison it = {.probe = probe, .evidence = evidence};
    struct observer observer = {.after_node = keep, .after_launch = note_launch, .user = &it};
    offer_only(context, NULL);
    kiln_status status = run_observed(context, probe, observer);
    *was_taken = status == KILN_OK;
    if (*was_taken) {
        offer_all_but(context, is_withheld);
        observer.before_node = spoil;
        observer.after_node = judge_and_replace;
        status = run_observed(context, probe, observer);
    } else if (status != KILN_DRIVER_ERROR) {
        status = KILN_OK;
    }
    free(it.general.data);
    return status;
}
