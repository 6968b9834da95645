#include "op/answers.h"

#include <math.h>

static bool solve(const struct kiln_question *question, kiln_value *output)
{
    const struct kiln_call *call = question->call;
    const bool is_centred = strcmp(call->record->name, "layer_norm") == 0;
    const int64_t length = call->shape[call->rank - 1];
    const kiln_value *row = question->operands[1];
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        double mean = 0;
        double variance = 0;
        for (int64_t at = 0; is_centred && at < length; at++) {
            mean += creal(row[at]) / (double)length;
        }
        for (int64_t at = 0; at < length; at++) {
            variance += pow(creal(row[at]) - mean, 2) / (double)length;
        }
        for (int64_t at = 0; at < length; at++) {
            index[call->rank - 1] = at;
            *output++ = (*row++ - mean) / sqrt(variance + question->params[0]) *
                            kiln_value_at(question, 2, index) +
                        (is_centred ? kiln_value_at(question, 3, index) : 0);
        }
    } while (kiln_next_index(call->rank - 1, call->shape, index));
    return true;
}

static void sketch_call(struct kiln_sketch *sketch)
{
    KILN_SKETCH_INPUT(sketch, KILN_PICK(sketch, 1, 2), KILN_PICK(sketch, 1, 3, 19),
                      KILN_PICK(sketch, 5, 16, 67, 384, 1031, 9000));
}

const struct kiln_answers kiln_norm_answers = {.solve = solve, .sketch = sketch_call};
