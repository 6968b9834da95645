#include "check/trial.h"

#include "base/numbers.h"
#include "check/guarded.h"
#include "engines/table.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void offer_all(const kiln_context *context)
{
    const struct kiln_catalog *catalog = &context->shelves->bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        atomic_store(&context->shelves->groups[at], catalog->programs[at].group);
    }
}

void offer_only(const kiln_context *context, const struct kiln_kernel *kernel)
{
    const struct kiln_catalog *catalog = &context->shelves->bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *each = &catalog->kernels[at];
        const struct kiln_strategy *strategy = kiln_strategy_of(each);
        const bool is_offered =
            (kernel && each->program == kernel->program) || (strategy && strategy->always);
        atomic_store(&context->shelves->groups[each->program],
                     is_offered ? catalog->programs[each->program].group : 0);
    }
}

struct trial {
    kiln_context *context;
    const struct drawn *drawn;
    struct guarded operands[KILN_MAX_OPERANDS];
    const struct guarded *output; // The first operand or, in place, the second.
    uint64_t *results;
    uint64_t *twins;     // The general kernel's results, or null.
    kiln_value *answers; // Null if there are none.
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
        .spread = {.reach = is_extra ? call->rank : 100,
                   .rarity = per_output > 1 ? (uint64_t)kiln_max(per_output / 3, 2) : 0,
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

static kiln_value *solve(const struct trial *trial)
{
    const struct kiln_call *call = &trial->drawn->call;
    struct kiln_question question = {.call = call};
    for (size_t at = 0; at <= call->input_count; at++) {
        question.operands[at] = at == 0 ? trial->output->values : trial->operands[at].values;
    }
    for (size_t at = 0; at < call->param_count; at++) {
        const struct element_format format = {.type = call->params[at].type};
        const uint64_t mask = UINT64_MAX >> (64 - 8 * kiln_type_size(format.type));
        question.params[at] = creal(element_value(&format, call->params[at].bits & mask));
    }
    for (size_t at = 0; call->rules->options && call->rules->options[at].name; at++) {
        if (call->rules->options[at].kind == KILN_OPTION_ELEMENT) {
            question.element = element_value(&trial->output->format, call->options[at].bits);
        }
    }
    kiln_value *answers = allocate_zeroed(trial->output->count, sizeof *answers);
    if (kiln_op_is_built_in(call->record) && answers_for(call->rules)->solve(&question, answers)) {
        return answers;
    }
    free(answers);
    return NULL;
}

static kiln_value expected_at(const struct trial *trial, size_t at)
{
    return trial->answers ? trial->answers[at]
                          : element_value(&trial->output->format, trial->twins[at]);
}

// Where two kernels differ, a known answer decides, so that a wrong general kernel alone is blamed.
static kiln_status judge(const struct trial *trial)
{
    const struct element_format *format = &trial->output->format;
    const size_t count = trial->output->count;
    double peak = 0;
    for (size_t at = 0; at < count; at++) {
        const double magnitude = fabs(creal(expected_at(trial, at)));
        peak = isfinite(magnitude) && magnitude > peak ? magnitude : peak;
    }
    // An output of zeros may come from terms that cancel.
    peak = peak < 1e-9 ? 1 : peak;
    if (answers_for(trial->drawn->call.rules)->sketch) {
        peak = peak_after_rounding(trial->drawn->descs[1].type, peak);
    }
    size_t wrong = 0;
    size_t first = 0;
    for (size_t at = count; at-- > 0;) {
        const uint64_t bits = trial->results[at];
        const bool is_right =
            (trial->twins && matches_twin(format, bits, trial->twins[at], peak)) ||
            (trial->answers && matches_answer(format, bits, trial->answers[at], peak));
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
        trial->twins = allocate_zeroed(trial->output->count, sizeof *trial->twins);
        offer_only(trial->context, NULL);
        if (run(trial, trial->twins) != KILN_OK) {
            return KILN_FAIL(KILN_DRIVER_ERROR, "its general kernel failed: %s", kiln_last_error());
        }
        if (judge(trial) == KILN_OK) {
            return KILN_OK;
        }
    }
    trial->answers = solve(trial);
    return trial->answers || trial->twins ? judge(trial) : KILN_OK;
}

kiln_status try_call(kiln_context *context, const struct kiln_kernel *kernel,
                     const struct drawn *drawn, uint64_t *random, bool *was_compared)
{
    struct trial trial = {.context = context, .drawn = drawn};
    const kiln_status status = conduct(&trial, kernel, random);
    *was_compared = trial.twins || trial.answers;
    for (size_t at = 0; at <= drawn->call.input_count; at++) {
        guarded_free(&trial.operands[at]);
    }
    free(trial.results);
    free(trial.twins);
    free(trial.answers);
    return status;
}
