#include "engines/product/product.h"

enum { MATMUL_NUMBER = 11, FIRST_WINDOW_NUMBER, NBITS_NUMBER = 19, MATVEC_NUMBER };

#define SIZES(option, about)                                                                       \
    {                                                                                              \
        .name = (option), .kind = KILN_OPTION_SIZES, .help = (about)                               \
    }
#define WORDS(option, about, ...)                                                                  \
    {                                                                                              \
        .name = (option), .kind = KILN_OPTION_WORD, .help = (about),                               \
        .words = (const char *const[])                                                             \
        {                                                                                          \
            __VA_ARGS__, NULL                                                                      \
        }                                                                                          \
    }

#define WINDOW_OPTIONS                                                                             \
    [KILN_LAYOUT] = WORDS("layout", "where the channels are", "nchw", "nhwc"),                     \
    [KILN_STRIDE] = SIZES("stride", "one, or one for each spatial axis; by default, 1"),           \
    [KILN_DILATION] = SIZES("dilation", "the same"),                                               \
    [KILN_PADDING] = SIZES("padding", "one, one for each spatial axis, or those before and after")
#define SAME_OPTION                                                                                \
    [KILN_SAME] =                                                                                  \
        WORDS("same", "pads so that only the stride shrinks an extent", "no", "upper", "lower")
#define GROUPS_OPTION [KILN_GROUPS] = SIZES("groups", "of channels; by default, 1")
#define POOL_OPTIONS                                                                               \
    WINDOW_OPTIONS,                                                                                \
        SAME_OPTION, [KILN_WINDOW] = SIZES("window", "one size, or one for each spatial axis"),    \
                     [KILN_CEIL] = {                                                               \
                         .name = "ceil", .kind = KILN_OPTION_FLAG, .help = "rounds extents up"}

static const struct kiln_option conv_options[] = {WINDOW_OPTIONS, SAME_OPTION, GROUPS_OPTION, {0}};
static const struct kiln_option transposed_options[] = {
    WINDOW_OPTIONS,
    [KILN_OUTPUT_PADDING] = SIZES("output_padding", "elements to add after each spatial axis"),
    GROUPS_OPTION,
    {0},
};
static const struct kiln_option max_pool_options[] = {POOL_OPTIONS, {0}};
static const struct kiln_option avg_pool_options[] = {
    POOL_OPTIONS,
    [KILN_COUNT_PADDING] = {.name = "count_padding",
                            .kind = KILN_OPTION_FLAG,
                            .help = "the padding counts in the divisor"},
    {0},
};

#define LOADED_OPTION SIZES("loaded_inputs", "the generator sets it")

static const struct kiln_option loading_matmul_options[] = {LOADED_OPTION, {0}};
static const struct kiln_option loading_conv_options[] = {
    WINDOW_OPTIONS, SAME_OPTION, GROUPS_OPTION, LOADED_OPTION, {0}};

static const struct kiln_option nbits_options[] = {
    [KILN_BITS] = SIZES("bits", "in a code: 4 or 8"),
    [KILN_BLOCK] = SIZES("block", "the weights that share a scale"),
    [KILN_HAS_ZERO_POINTS] = {.name = "has_zero_points",
                              .kind = KILN_OPTION_FLAG,
                              .help = "the generator sets it"},
    {0},
};

#define MATRIX_STRATEGIES                                                                          \
    &kiln_product_vector, &kiln_product_wgmma, &kiln_product_mma, &kiln_product_tiles,             \
        &kiln_product_registers, &kiln_product_blocks, &kiln_product_dots, &kiln_product_general,  \
        &kiln_product_finish

static const struct kiln_strategy *const for_matmul[] = {MATRIX_STRATEGIES, NULL};
static const struct kiln_strategy *const for_conv[] = {&kiln_product_window, &kiln_product_winograd,
                                                       MATRIX_STRATEGIES, NULL};
static const struct kiln_strategy *const for_pools[] = {&kiln_product_window, &kiln_product_general,
                                                        NULL};

#define WINDOW_RULES(op, op_name, about, table, list)                                              \
    {                                                                                              \
        .name = (op_name), .help = (about), .number = FIRST_WINDOW_NUMBER + (op),                  \
        .options = (table), .infer = kiln_windowed_infer, .plan = kiln_windowed_plan,              \
        .strategies = (list)                                                                       \
    }

static const struct kiln_op_rules rules[] = {
    {
        .name = "matmul",
        .help = "Multiplies matrices. Leading axes broadcast.",
        .number = MATMUL_NUMBER,
        .infer = kiln_matmul_infer,
        .plan = kiln_matmul_plan,
        .strategies = for_matmul,
    },
    WINDOW_RULES(KILN_CONV, "conv", "Convolves an input with weights [o, c / groups, ...].",
                 conv_options, for_conv),
    WINDOW_RULES(KILN_CONV_TRANSPOSE, "conv_transpose",
                 "Spreads an input through weights [c, o / groups, ...].", transposed_options,
                 for_conv),
    WINDOW_RULES(KILN_MAX_POOL, "max_pool", "Finds the largest in each window.", max_pool_options,
                 for_pools),
    WINDOW_RULES(KILN_AVG_POOL, "avg_pool", "Averages each window.", avg_pool_options, for_pools),
    {
        .name = "matmul_nbits",
        .help = "Multiplies by a matrix whose columns are quantised in blocks.",
        .number = NBITS_NUMBER,
        .options = nbits_options,
        .infer = kiln_nbits_infer,
        .plan = kiln_nbits_plan,
        .only_in_pipelines = true,
        .strategies = for_matmul,
    },
    {
        .name = "matvec",
        .help = "Multiplies a few rows by constant weights.",
        .number = MATVEC_NUMBER,
        .options = kiln_matvec_options,
        .infer = kiln_matvec_infer,
        .plan = kiln_matvec_plan,
        .only_in_pipelines = true,
        .strategies = (const struct kiln_strategy *const[]){&kiln_product_matvec, NULL},
    },
    {
        .name = "loading_matmul",
        .help = "Multiplies matrices, after steps on the first.",
        .number = KILN_LOADING_MATMUL_NUMBER,
        .options = loading_matmul_options,
        .infer = kiln_matmul_infer,
        .plan = kiln_matmul_plan,
        .only_in_pipelines = true,
        .strategies = for_matmul,
    },
    {
        .name = "loading_conv",
        .help = "Convolves an input, after steps on it.",
        .number = KILN_LOADING_CONV_NUMBER,
        .options = loading_conv_options,
        .infer = kiln_windowed_infer,
        .plan = kiln_windowed_plan,
        .only_in_pipelines = true,
        .strategies = for_matmul,
    },
};

enum kiln_window_op kiln_window_op_of(const struct kiln_call *call)
{
    return call->rules->number == KILN_LOADING_CONV_NUMBER
               ? KILN_CONV
               : (enum kiln_window_op)(call->rules->number - FIRST_WINDOW_NUMBER);
}

kiln_status kiln_product_settle(struct kiln_call *call, const kiln_desc *output)
{
    const struct kiln_option *options = call->rules->options;
    const struct kiln_option *loaded = kiln_option_find(options, "loaded_inputs");
    const struct kiln_list *given = loaded ? &call->options[loaded - options].list : NULL;
    const size_t first = KILN_WEIGHTS + 1;
    const size_t end = first + (given && given->count > 0 ? (size_t)given->items[0] : 0);
    for (size_t at = first; at < end && at <= call->input_count; at++) {
        KILN_TRY(kiln_check_broadcast(&call->operands[at].desc, &call->operands[KILN_INPUT].desc));
    }
    return kiln_result_settle(call, end, output);
}

const struct kiln_engine kiln_product_engine = {"product", rules, KILN_COUNT(rules)};
