#include "engines/softmax/reference.h"

#include <math.h>

// Subtracting the maximum gives NaN in just the rows where the manual asks for it.
static bool judge_row(trial *self, unsigned axis, int64_t *index)
{
    const array *input = &self->inputs[0];
    const kiln_desc *desc = &input->desc;
    number top = -INFINITY;
    do {
        top = fmaxl(top, array_value(input, array_position(input, desc->rank, index)));
    } while (next_index(desc, axis, index));

    number total = 0;
    do {
        total += exp((double)(array_value(input, array_position(input, desc->rank, index)) - top));
    } while (next_index(desc, axis, index));

    const bool logarithmic = op_is(&self->op, "log_softmax");
    const number log_total = logl(total);
    do {
        const int64_t position = array_position(input, desc->rank, index);
        const number shifted = array_value(input, position) - top;
        estimate expected = {.value = shifted - log_total};
        if (logarithmic) {
            expected.error = 2e-5L * fmaxl(1, fabsl(expected.value));
        } else {
            expected.value = exp((double)shifted) / total;
            expected.error = isinf(shifted) ? 0 : 2e-5L * expected.value + 1e-37L;
        }
        if (!judge_element(self, position, expected)) {
            return false;
        }
    } while (next_index(desc, axis, index));
    return true;
}

bool judge_softmax(trial *self)
{
    const kiln_desc *desc = &self->inputs[0].desc;
    const unsigned last = (1U << desc->rank) >> 1;
    const unsigned axis = self->op.axis_count ? axis_mask(&self->op, desc->rank) : last;
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        if (!judge_row(self, axis, index)) {
            return false;
        }
    } while (next_index(desc, ~axis, index));
    return true;
}
