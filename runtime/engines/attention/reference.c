#include "op/reference.h"

#include <math.h>

enum { MOST_KEYS = 520 };

// The generated cases give each operand three axes.
static double element(const struct kiln_host_call *host, int operand, int64_t item, int64_t row,
                      int64_t column)
{
    return creal(kiln_value_at(host, (size_t)operand, (int64_t[]){item, row, column}));
}

static double score_of(const struct kiln_host_call *host, int64_t item, int64_t query, int64_t key)
{
    const struct kiln_call *call = host->call;
    const int64_t head_dim = call->operands[1].desc.shape[2];
    const double mask = call->input_count == 4 ? element(host, 4, item, query, key) : 0;
    const bool is_bool = call->input_count == 4 && call->operands[4].desc.type == KILN_BOOL;
    double product = 0;
    for (int64_t at = 0; at < head_dim; at++) {
        product += element(host, 1, item, query, at) * element(host, 2, item, key, at);
    }
    if ((is_bool && mask == 0) || (kiln_option_of(call, "causal")->flag && key > query)) {
        return -INFINITY;
    }
    const double scale = host->params[0] != 0 ? host->params[0] : 1 / sqrt((double)head_dim);
    return product * scale + (is_bool ? 0 : mask);
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const int64_t keys = call->operands[2].desc.shape[1];
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        double weights[MOST_KEYS] = {0};
        double running_max = -INFINITY;
        double running_sum = 0;
        for (int64_t key = 0; key < keys; key++) {
            weights[key] = score_of(host, index[0], index[1], key);
            running_max = fmax(running_max, weights[key]);
        }
        for (int64_t key = 0; key < keys; key++) {
            weights[key] = isinf(running_max) ? 0 : exp(weights[key] - running_max);
            running_sum += weights[key];
        }
        for (int64_t column = 0; column < call->shape[2]; column++, output++) {
            for (int64_t key = 0; running_sum > 0 && key < keys; key++) {
                *output += weights[key] / running_sum * element(host, 3, index[0], key, column);
            }
        }
    } while (kiln_next_index(2, call->shape, index));
    return true;
}

static void generate_case(struct kiln_case_generator *generator)
{
    const int64_t items = KILN_PICK(generator, 1, 2);
    const int64_t queries = KILN_PICK(generator, 1, 17, 70);
    // A single query gets enough keys to split.
    const int64_t keys = KILN_PICK(generator, 1, 9, 64, queries == 1 ? MOST_KEYS : 131);
    const int64_t head_dim = KILN_PICK(generator, 5, 32, 40, 64, 128);
    KILN_ADD_INPUT(generator, items, queries, head_dim);
    KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, items), keys, head_dim);
    KILN_ADD_INPUT(generator, items, keys, KILN_PICK(generator, head_dim, head_dim, 19));
    if (strcmp(generator->rules->name, "masked_attention") == 0) {
        KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, items), KILN_PICK(generator, 1, queries),
                       keys);
    }
    generator->attrs[generator->attr_count++] =
        kiln_attr_int("causal", KILN_PICK(generator, 0, 0, 1));
}

const struct kiln_reference kiln_attention_reference = {.compute = compute,
                                                        .generate_case = generate_case};
