#include "op/reference.h"

static uint32_t axes_from_the_device(const struct kiln_host_call *host)
{
    const struct kiln_call *call = host->call;
    const bool from_innermost = kiln_option_of(call, "innermost_first")->flag;
    uint32_t axes = 0;
    for (int64_t at = 0; at < call->operands[2].count; at++) {
        const int64_t given = (int64_t)creal(host->operands[2][at]);
        const int64_t axis = given < 0 ? given + call->rank : given;
        if (axis >= 0 && axis < call->rank) {
            axes |= 1U << (from_innermost ? call->rank - 1 - axis : axis);
        }
    }
    return axes;
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const bool permutes = strcmp(call->rules->name, "permute") == 0;
    const int64_t *order = permutes ? kiln_option_of(call, "axes")->list.items : NULL;
    const uint32_t reversed = permutes                 ? 0
                              : call->input_count == 2 ? axes_from_the_device(host)
                                                       : call->axes;
    int64_t index[KILN_MAX_RANK] = {0};
    do {
        int64_t source[KILN_MAX_RANK] = {0};
        for (int32_t axis = 0; axis < call->rank; axis++) {
            source[order ? order[axis] : axis] =
                reversed >> axis & 1 ? call->shape[axis] - 1 - index[axis] : index[axis];
        }
        *output++ = kiln_value_at(host, 1, source);
    } while (kiln_next_index(call->rank, call->operands[0].desc.shape, index));
    return true;
}

static kiln_desc axes_input(uint64_t random)
{
    return kiln_desc_make(random % 2 ? KILN_I32 : KILN_U32, 1,
                          (int64_t[]){1 + (int64_t)(random / 2 % 4)});
}

const struct kiln_reference kiln_move_reference = {.compute = compute, .extra_input = axes_input};
