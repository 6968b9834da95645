#include "op/reference.h"

#include "base/object.h"

#include <math.h>

// Everything that any reduction needs to know of one output's elements.
struct summary {
    double count, sum, squares, magnitudes, product, nonzero;
    double least, greatest, least_at, greatest_at;
};

static void add(struct summary *it, double x)
{
    if (x < it->least) {
        it->least = x;
        it->least_at = it->count;
    }
    if (x > it->greatest) {
        it->greatest = x;
        it->greatest_at = it->count;
    }
    it->count++;
    it->sum += x;
    it->squares += x * x;
    it->magnitudes += fabs(x);
    it->product *= x;
    it->nonzero += x != 0;
}

static const char *const ops[] = {"sum", "sum_square", "mean",   "l1",     "l2",  "prod",
                                  "min", "max",        "argmin", "argmax", "any", "all"};

static double result_of(const struct summary *it, size_t op)
{
    const double results[KILN_COUNT(ops)] = {
        it->sum,           it->squares,     it->sum / it->count, it->magnitudes,
        sqrt(it->squares), it->product,     it->least,           it->greatest,
        it->least_at,      it->greatest_at, it->nonzero > 0,     it->nonzero == it->count};
    return results[op];
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    size_t op = 0;
    while (strcmp(ops[op], call->record->name) != 0) {
        if (++op == KILN_COUNT(ops)) {
            return false;
        }
    }
    int64_t kept[KILN_MAX_RANK] = {0};
    int64_t reduced[KILN_MAX_RANK] = {0};
    for (int32_t axis = 0; axis < call->rank; axis++) {
        kept[axis] = call->axes >> axis & 1 ? 1 : call->shape[axis];
        reduced[axis] = call->shape[axis] / kept[axis];
    }
    int64_t outer[KILN_MAX_RANK] = {0};
    int64_t inner[KILN_MAX_RANK] = {0};
    do {
        struct summary summary = {.product = 1, .least = INFINITY, .greatest = -INFINITY};
        do {
            int64_t index[KILN_MAX_RANK] = {0};
            for (int32_t axis = 0; axis < call->rank; axis++) {
                index[axis] = outer[axis] + inner[axis];
            }
            add(&summary, creal(kiln_value_at(host, 1, index)));
        } while (kiln_next_index(call->rank, reduced, inner));
        *output++ = result_of(&summary, op);
    } while (kiln_next_index(call->rank, kept, outer));
    return true;
}

const struct kiln_reference kiln_reduce_reference = {.compute = compute};
