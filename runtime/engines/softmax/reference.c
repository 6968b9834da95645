#include "op/reference.h"

#include <math.h>

// The drawn values are small, so no maximum need be subtracted.
static void solve_row(const kiln_value *row, int64_t length, int64_t stride, bool takes_logarithm,
                      kiln_value *output)
{
    double sum = 0;
    for (int64_t at = 0; at < length * stride; at += stride) {
        sum += exp(creal(row[at]));
    }
    for (int64_t at = 0; at < length * stride; at += stride) {
        output[at] = takes_logarithm ? creal(row[at]) - log(sum) : exp(creal(row[at])) / sum;
    }
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const bool takes_logarithm = strcmp(call->record->name, "log_softmax") == 0;
    const int32_t along = __builtin_ctz(call->axes);
    const int64_t length = call->shape[along];
    int64_t stride = 1;
    for (int32_t axis = along + 1; axis < call->rank; axis++) {
        stride *= call->shape[axis];
    }
    for (int64_t block = 0; block < call->operands[1].count; block += length * stride) {
        for (int64_t first = block; first < block + stride; first++) {
            solve_row(host->operands[1] + first, length, stride, takes_logarithm, output + first);
        }
    }
    return takes_logarithm || strcmp(call->record->name, "softmax") == 0;
}

const struct kiln_reference kiln_softmax_reference = {.compute = compute};
