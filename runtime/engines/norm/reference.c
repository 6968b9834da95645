#include "op/reference.h"
#include "engines/norm/norm.h"

#include <math.h>

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const bool is_centred = strcmp(call->record->name, "rms_norm") != 0;
    const int64_t count = call->operands[1].count;
    int64_t length = call->shape[call->rank - 1];
    if (call->rules->number == KILN_GROUP_NORM_NUMBER) {
        length = count / kiln_max(call->shape[0] * kiln_norm_groups(call), 1);
    }
    int64_t index[KILN_MAX_RANK] = {0};
    for (const kiln_value *row = host->operands[1]; row < host->operands[1] + count;) {
        double mean = 0;
        double variance = 0;
        for (int64_t at = 0; is_centred && at < length; at++) {
            mean += creal(row[at]) / (double)length;
        }
        for (int64_t at = 0; at < length; at++) {
            variance += pow(creal(row[at]) - mean, 2) / (double)length;
        }
        for (int64_t at = 0; at < length; at++) {
            *output++ =
                (*row++ - mean) / sqrt(variance + host->params[0]) * kiln_value_at(host, 2, index) +
                (is_centred ? kiln_value_at(host, 3, index) : 0);
            kiln_next_index(call->rank, call->shape, index);
        }
    }
    return true;
}

static void generate_case(struct kiln_case_generator *generator)
{
    if (generator->rules->number == KILN_GROUP_NORM_NUMBER) {
        const int64_t groups = KILN_PICK(generator, 1, 3, 8);
        KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, 2),
                       groups * KILN_PICK(generator, 1, 4, 40), KILN_PICK(generator, 5, 33),
                       KILN_PICK(generator, 3, 34));
        generator->attrs[generator->attr_count++] = kiln_attr_int("groups", groups);
        return;
    }
    KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, 2), KILN_PICK(generator, 1, 3, 19),
                   KILN_PICK(generator, 5, 16, 67, 384, 1031, 9000));
}

const struct kiln_reference kiln_norm_reference = {.compute = compute,
                                                   .generate_case = generate_case};
