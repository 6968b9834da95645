// The attention engine.
#include "engines/attention/attention_job.h"
#include "engines/layer/result.h"

#include <inttypes.h>

enum { CAUSAL };
enum { QUERIES = 1, KEYS, VALUES, MASK };
enum { PLAIN_NUMBER = 17, MASKED_NUMBER };

static const struct kiln_option options[] = {
    [CAUSAL] = {.name = "causal",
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
    struct kiln_result_space result = kiln_result_empty(call);
    for (int32_t back = 3; back <= call->rank; back++) {
        result.batch.axis[result.batch.rank++] = kiln_result_axis(call, back);
    }
    kiln_space_simplify(&result.batch);
    result.axis[KILN_XS] = kiln_result_axis(call, 2);
    result.axis[KILN_COLUMNS] = kiln_result_axis(call, 1);
    const int64_t head_dims = extent_of(call, KEYS, 1) + extent_of(call, VALUES, 1);
    kiln_planner_count_flops(
        planner, 2 * (double)(kiln_space_count(&result.batch) * kiln_result_rows(&result)) *
                     (double)(extent_of(call, KEYS, 2) * head_dims));
    return kiln_plan_best(planner, &result.batch);
}

// A work-group takes a tile's rows of queries. If the kernel has no tile, each work-item takes one.
static kiln_status plan_tiles(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                              const struct kiln_space *batch)
{
    const struct kiln_call *call = planner->call;
    const struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    kiln_attention_job job = {.keys = (int32_t)extent_of(call, KEYS, 2),
                              .head_dim = (int32_t)extent_of(call, KEYS, 1),
                              .is_causal = call->options[CAUSAL].flag};
    const struct kiln_tiling tiling = {
        kiln_tile_rows(kernel) > 1 ? kiln_tile_rows(kernel) : launch.group,
        kiln_max(kiln_tile_columns(kernel), 1), 2 * (int64_t)job.keys, 1, 1};
    return kiln_result_launch(planner, &launch, kiln_result_of(batch), tiling, &job.result,
                              sizeof job);
}

// The first variant whose tile holds a whole head.
static const struct kiln_kernel *choose_head(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *batch)
{
    enum { VARIANTS = 3 };
    const struct kiln_call *call = planner->call;
    const int64_t keys = extent_of(call, KEYS, 2);
    const int64_t head_dim = extent_of(call, KEYS, 1);
    const int64_t columns = extent_of(call, VALUES, 1);
    const int64_t queries = extent_of(call, QUERIES, 2);
    const int64_t reach[][KILN_MATRIX_AXES] = {{0, 0, queries, head_dim},
                                               {0, 0, keys, head_dim},
                                               {0, 0, keys, columns},
                                               {0, 0, queries, keys}};
    const bool fits = keys > 0 && head_dim > 0 &&
                      kiln_result_fits_32_bits(kiln_result_of(batch), own_inputs(call), reach);
    for (int variant = 1; fits && variant <= VARIANTS; variant++) {
        const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, variant);
        if (kernel && kiln_tile_columns(kernel) >= kiln_max(head_dim, columns)) {
            return kernel;
        }
    }
    return NULL;
}

#define FAST_STRATEGY(short_name, kind, what)                                                      \
    static const struct kiln_strategy short_name = {.name = "attention." #short_name,              \
                                                    .algorithm = (kind),                           \
                                                    .needs = (what),                               \
                                                    .revision = 1,                                 \
                                                    .job_bytes = sizeof(kiln_attention_job),       \
                                                    .choose = choose_head,                         \
                                                    .plan = plan_tiles}

FAST_STRATEGY(mma, KILN_FOR_GPU, NULL);
FAST_STRATEGY(tiles, KILN_FOR_GPU, "heads of up to 128 elements");
FAST_STRATEGY(blocks, KILN_FOR_CPU, "the same");

static const struct kiln_strategy general = {
    .name = "attention.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_attention_job),
    .always = true,
    .plan = plan_tiles,
};

static const struct kiln_strategy *const strategies[] = {&mma, &tiles, &blocks, &general, NULL};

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
};

const struct kiln_engine kiln_attention_engine = {"attention", rules, KILN_COUNT(rules)};
