// The attention engine's rules, and the shapes of attention and masked_attention.
#include "engines/attention/attention.h"

#include <inttypes.h>

enum { QUERIES = KILN_QUERY_INPUT, KEYS, VALUES, MASK };
enum { PLAIN_NUMBER = 17, MASKED_NUMBER, CACHED_NUMBER = 21 };

static const struct kiln_option options[] = {
    [KILN_CAUSAL] = {.name = "causal",
                     .kind = KILN_OPTION_FLAG,
                     .help = "a query sees only the keys up to its own place"},
    {0},
};

static size_t own_inputs(const struct kiln_call *call)
{
    return call->rules->number == MASKED_NUMBER ? MASK : VALUES;
}

static int64_t extent_of(const struct kiln_call *call, int operand, int32_t back)
{
    const kiln_desc *desc = &call->operands[operand].desc;
    return back <= desc->rank ? desc->shape[desc->rank - back] : 1;
}

// Checks that an axis of one input is as long as the keys' or the queries' axis.
static kiln_status check_axis(const struct kiln_call *call, int operand, int32_t back, int other,
                              int32_t other_back)
{
    static const char *const names[] = {"", "the queries", "the keys", "the values", "the mask"};
    const int64_t extent = extent_of(call, operand, back);
    if (extent == extent_of(call, other, other_back) || (operand == MASK && extent == 1)) {
        return KILN_OK;
    }
    return KILN_INVALID("axis %d of %s %s is %" PRId64 ", but axis %d of %s %s is %" PRId64, -back,
                        names[operand], KILN_SHAPE(call->operands[operand].desc), extent,
                        -other_back, names[other], KILN_SHAPE(call->operands[other].desc),
                        extent_of(call, other, other_back));
}

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    for (int at = QUERIES; at <= VALUES; at++) {
        if (call->operands[at].desc.rank < 2) {
            return KILN_INVALID("input %d needs 2 axes or more, but has shape %s", at,
                                KILN_SHAPE(call->operands[at].desc));
        }
    }
    KILN_TRY(check_axis(call, QUERIES, 1, KEYS, 1));
    KILN_TRY(check_axis(call, VALUES, 2, KEYS, 2));
    if (own_inputs(call) == MASK) {
        KILN_TRY(check_axis(call, MASK, 1, KEYS, 2));
        KILN_TRY(check_axis(call, MASK, 2, QUERIES, 2));
    }
    KILN_TRY(kiln_result_batch(call, own_inputs(call), 2, output));
    output->shape[output->rank - 2] = extent_of(call, QUERIES, 2);
    output->shape[output->rank - 1] = extent_of(call, VALUES, 1);
    return kiln_result_settle(call, own_inputs(call) + 1, output);
}

static kiln_status plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_attention it = {kiln_result_empty(call), own_inputs(call), extent_of(call, KEYS, 2),
                                extent_of(call, KEYS, 1), false};
    struct kiln_result_space *result = &it.result;
    result->axis[KILN_XS] = kiln_result_axis(call, 2);
    result->axis[KILN_COLUMNS] = kiln_result_axis(call, 1);
    for (int32_t back = 3; back <= call->rank; back++) {
        const struct kiln_axis axis = kiln_result_axis(call, back);
        const bool shares_keys = back == 3 && !axis.stride[KEYS] && !axis.stride[VALUES] &&
                                 axis.extent <= KILN_MAX_EXTENT / kiln_result_rows(result);
        *(shares_keys ? &result->axis[KILN_YS] : &result->batch.axis[result->batch.rank++]) = axis;
    }
    kiln_space_simplify(&result->batch);
    return kiln_attention_plan(planner, &it);
}

// Those after the general one are never chosen, but help another.
#define STRATEGIES                                                                                 \
    &kiln_attention_split, &kiln_attention_rows, &kiln_attention_registers, &kiln_attention_mma,   \
        &kiln_attention_tiles, &kiln_attention_blocks, &kiln_attention_general,                    \
        &kiln_attention_join

static const struct kiln_strategy *const strategies[] = {STRATEGIES, NULL};
static const struct kiln_strategy *const with_cache[] = {STRATEGIES, &kiln_attention_append, NULL};

static const struct kiln_op_rules rules[] = {
    {
        .name = "attention",
        .help = "Weighs values by the softmax of queries times keys.",
        .number = PLAIN_NUMBER,
        .options = options,
        .infer = infer,
        .plan = plan,
        .strategies = strategies,
    },
    {
        .name = "masked_attention",
        .help = "Weighs values by the softmax of queries times keys, under a mask.",
        .number = MASKED_NUMBER,
        .options = options,
        .infer = infer,
        .plan = plan,
        .strategies = strategies,
    },
    {
        .name = "cached_attention",
        .help = "Adds keys and values to their caches, and attends to those.",
        .number = CACHED_NUMBER,
        .options = options,
        .infer = kiln_cached_infer,
        .plan = kiln_cached_plan,
        .only_in_pipelines = true,
        .strategies = with_cache,
    },
};

const struct kiln_engine kiln_attention_engine = {"attention", rules, KILN_COUNT(rules)};
