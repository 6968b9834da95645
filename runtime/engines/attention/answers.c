#include "op/answers.h"

#include <math.h>

enum { MOST_KEYS = 131 };

// The sketches give each operand three axes.
static double element(const struct kiln_question *question, int operand, int64_t item, int64_t row,
                      int64_t column)
{
    return creal(kiln_value_at(question, (size_t)operand, (int64_t[]){item, row, column}));
}

static double score_of(const struct kiln_question *question, int64_t item, int64_t query,
                       int64_t key)
{
    const struct kiln_call *call = question->call;
    const int64_t head_dim = call->operands[1].desc.shape[2];
    const double mask = call->input_count == 4 ? element(question, 4, item, query, key) : 0;
    const bool is_bool = call->input_count == 4 && call->operands[4].desc.type == KILN_BOOL;
    double product = 0;
    for (int64_t at = 0; at < head_dim; at++) {
        product += element(question, 1, item, query, at) * element(question, 2, item, key, at);
    }
    if ((is_bool && mask == 0) || (kiln_option_of(call, "causal")->flag && key > query)) {
        return -INFINITY;
    }
    const double scale =
        question->params[0] != 0 ? question->params[0] : 1 / sqrt((double)head_dim);
    return product * scale + (is_bool ? 0 : mask);
}

static bool solve(const struct kiln_question *question, kiln_value *output)
{
    const struct kiln_call *call = question->call;
    const int64_t keys = call->operands[2].desc.shape[1];
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        double weights[MOST_KEYS] = {0};
        double running_max = -INFINITY;
        double running_sum = 0;
        for (int64_t key = 0; key < keys; key++) {
            weights[key] = score_of(question, index[0], index[1], key);
            running_max = fmax(running_max, weights[key]);
        }
        for (int64_t key = 0; key < keys; key++) {
            weights[key] = isinf(running_max) ? 0 : exp(weights[key] - running_max);
            running_sum += weights[key];
        }
        for (int64_t column = 0; column < call->shape[2]; column++, output++) {
            for (int64_t key = 0; running_sum > 0 && key < keys; key++) {
                *output += weights[key] / running_sum * element(question, 3, index[0], key, column);
            }
        }
    } while (kiln_next_index(2, call->shape, index));
    return true;
}

static void sketch_call(struct kiln_sketch *sketch)
{
    const int64_t items = KILN_PICK(sketch, 1, 2);
    const int64_t queries = KILN_PICK(sketch, 1, 17, 70);
    const int64_t keys = KILN_PICK(sketch, 1, 9, 64, MOST_KEYS);
    const int64_t head_dim = KILN_PICK(sketch, 5, 32, 40, 64, 128);
    KILN_SKETCH_INPUT(sketch, items, queries, head_dim);
    KILN_SKETCH_INPUT(sketch, KILN_PICK(sketch, 1, items), keys, head_dim);
    KILN_SKETCH_INPUT(sketch, items, keys, KILN_PICK(sketch, head_dim, head_dim, 19));
    if (strcmp(sketch->rules->name, "masked_attention") == 0) {
        KILN_SKETCH_INPUT(sketch, KILN_PICK(sketch, 1, items), KILN_PICK(sketch, 1, queries), keys);
    }
    sketch->attrs[sketch->attr_count++] = kiln_attr_int("causal", KILN_PICK(sketch, 0, 0, 1));
}

const struct kiln_answers kiln_attention_answers = {.solve = solve, .sketch = sketch_call};
