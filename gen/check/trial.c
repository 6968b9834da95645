#include "check/trial.h"

#include "base/numbers.h"
#include "check/guarded.h"
#include "engines/table.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void offer_all_but(const kiln_context *context, const bool *is_withheld)
{
    const struct kiln_catalog *catalog = &context->bundles->bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        atomic_store(&context->bundles->groups[at],
                     is_withheld && is_withheld[at] ? 0 : catalog->programs[at].group);
    }
}

void offer_only(const kiln_context *context, const struct kiln_kernel *kernel)
{
    const struct kiln_catalog *catalog = &context->bundles->bundle->catalog;
    // One that plans nothing is launched by another strategy.
    const bool needs_others = kernel && kiln_strategy_of(kernel) && !kiln_strategy_of(kernel)->plan;
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *each = &catalog->kernels[at];
        const struct kiln_strategy *strategy = kiln_strategy_of(each);
        const bool is_offered = needs_others || (kernel && each->program == kernel->program) ||
                                (strategy && strategy->always);
        atomic_store(&context->bundles->groups[each->program],
                     is_offered ? catalog->programs[each->program].group : 0);
    }
}

struct trial {
    kiln_context *context;
    const struct drawn *drawn;
    struct guarded operands[KILN_MAX_OPERANDS];
    const struct guarded *output; // The first operand or, in place, the second.
    uint64_t *results;
    uint64_t *baseline;    // The general kernel's results, or null.
    kiln_value *reference; // Null if the op has none.
};

static struct filling filling_of(const struct kiln_call *call, size_t operand, uint64_t *random)
{
    const bool is_extra = operand > call->record->input_count;
    int64_t elements = 1;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        elements *= call->shape[axis];
    }
    const int64_t per_output = elements / call->operands[0].count;
    return (struct filling){
        .random = random,
        .is_bits = kiln_call_copies_bits(call) && !is_extra,
        .takes_padding = operand == 0 && call->rules->writes_padding,
        .is_marked = operand == 0 && !call->rules->writes_padding,
        .distribution = {.reach = is_extra ? call->rank : 100,
                         .rarity = per_output > 1 ? (uint64_t)kiln_max(per_output / 3, 2) : 0,
                         .is_coarse = reference_for(call->rules)->generate_case != NULL,
                         // A user's expression may divide by it.
                         .avoids_zero = !kiln_op_is_built_in(call->record)}};
}

static kiln_status run(const struct trial *trial, uint64_t *results)
{
    const size_t input_count = trial->drawn->call.input_count;
    kiln_queue *queue = trial->context->default_queue;
    kiln_tensor *inputs[KILN_MAX_INPUTS] = {0};
    KILN_TRY(guarded_upload(trial->output, queue));
    for (size_t at = 0; at < input_count; at++) {
        inputs[at] = trial->operands[at + 1].view;
        KILN_TRY(guarded_upload(&trial->operands[at + 1], queue));
    }
    KILN_TRY(kiln_run(queue, &trial->drawn->op, inputs, input_count, trial->output->view));
    for (size_t at = 1 + trial->drawn->is_in_place; at <= input_count; at++) {
        KILN_TRY(guarded_download(&trial->operands[at], queue, NULL));
    }
    return guarded_download(trial->output, queue, results);
}

static kiln_value *compute(const struct trial *trial)
{
    const struct kiln_call *call = &trial->drawn->call;
    struct kiln_host_call host = {.call = call};
    for (size_t at = 0; at <= call->input_count; at++) {
        host.operands[at] = at == 0 ? trial->output->values : trial->operands[at].values;
    }
    for (size_t at = 0; at < call->param_count; at++) {
        const struct element_format format = {.type = call->params[at].type};
        const uint64_t mask = UINT64_MAX >> (64 - 8 * kiln_type_size(format.type));
        host.params[at] = creal(element_value(&format, call->params[at].bits & mask));
    }
    for (size_t at = 0; call->rules->options && call->rules->options[at].name; at++) {
        if (call->rules->options[at].kind == KILN_OPTION_ELEMENT) {
            host.element = element_value(&trial->output->format, call->options[at].bits);
        }
    }
    kiln_value *reference = allocate_zeroed(trial->output->count, sizeof *reference);
    if (kiln_op_is_built_in(call->record) &&
        reference_for(call->rules)->compute(&host, reference)) {
        return reference;
    }
    free(reference);
    return NULL;
}

static kiln_value expected_at(const struct trial *trial, size_t at)
{
    return trial->reference ? trial->reference[at]
                            : element_value(&trial->output->format, trial->baseline[at]);
}

// Where two kernels differ, the reference decides, so that a wrong general kernel alone is blamed.
static kiln_status judge(const struct trial *trial)
{
    const struct element_format *format = &trial->output->format;
    const size_t count = trial->output->count;
    double magnitude = 0;
    for (size_t at = 0; at < count; at++) {
        const double own = fabs(creal(expected_at(trial, at)));
        magnitude = isfinite(own) && own > magnitude ? own : magnitude;
    }
    // An output of zeros may come from terms that cancel.
    magnitude = magnitude < 1e-9 ? 1 : magnitude;
    if (reference_for(trial->drawn->call.rules)->generate_case) {
        magnitude = magnitude_after_rounding(trial->drawn->descs[1].type, magnitude);
    }
    size_t wrong = 0;
    size_t first = 0;
    for (size_t at = count; at-- > 0;) {
        const uint64_t bits = trial->results[at];
        const bool is_right =
            (trial->baseline && matches_baseline(format, bits, trial->baseline[at], magnitude)) ||
            (trial->reference && matches_reference(format, bits, trial->reference[at], magnitude));
        wrong += !is_right;
        first = is_right ? first : at;
    }
    if (wrong == 0) {
        return KILN_OK;
    }
    return KILN_FAIL(KILN_DRIVER_ERROR,
                     "%zu of %zu elements are wrong: number %zu is %.9g, not %.9g", wrong, count,
                     first, creal(element_value(format, trial->results[first])),
                     creal(expected_at(trial, first)));
}

static kiln_status conduct(struct trial *trial, const struct kiln_kernel *kernel, uint64_t *random)
{
    const struct kiln_call *call = &trial->drawn->call;
    for (size_t at = trial->drawn->is_in_place; at <= call->input_count; at++) {
        KILN_TRY(guarded_make(trial->context, &call->operands[at], filling_of(call, at, random),
                              &trial->operands[at]));
    }
    trial->output = &trial->operands[trial->drawn->is_in_place];
    trial->results = allocate_zeroed(trial->output->count, sizeof *trial->results);
    KILN_TRY(run(trial, trial->results));
    if (!kiln_strategy_of(kernel)->always) {
        trial->baseline = allocate_zeroed(trial->output->count, sizeof *trial->baseline);
        offer_only(trial->context, NULL);
        if (run(trial, trial->baseline) != KILN_OK) {
            return KILN_FAIL(KILN_DRIVER_ERROR, "its general kernel failed: %s", kiln_last_error());
        }
        if (judge(trial) == KILN_OK) {
            return KILN_OK;
        }
    }
    trial->reference = compute(trial);
    return trial->reference || trial->baseline ? judge(trial) : KILN_OK;
}

kiln_status try_call(kiln_context *context, const struct kiln_kernel *kernel,
                     const struct drawn *drawn, uint64_t *random, bool *was_compared)
{
    struct trial trial = {.context = context, .drawn = drawn};
    const kiln_status status = conduct(&trial, kernel, random);
    *was_compared = trial.baseline || trial.reference;
    for (size_t at = 0; at <= drawn->call.input_count; at++) {
        guarded_free(&trial.operands[at]);
    }
    free(trial.results);
    free(trial.baseline);
    free(trial.reference);
    return status;
}
