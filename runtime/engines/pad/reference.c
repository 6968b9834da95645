#include "op/reference.h"

#include "engines/pad/pad.h"

// The index of the data that a place on the axis repeats, or -1 for the constant.
static int64_t source_of(int64_t place, int64_t extent, uint32_t mode)
{
    const int64_t shared = mode == KILN_BORDER_REFLECT;
    while (place < 0 || place >= extent) {
        if (mode == KILN_BORDER_CONSTANT) {
            return -1;
        }
        if (mode == KILN_BORDER_REPLICATE || extent == 1) {
            return place < 0 ? 0 : extent - 1;
        }
        place = place < 0 ? shared - 1 - place : 2 * extent - 1 - shared - place;
    }
    return place;
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    const kiln_desc *desc = &call->operands[0].desc;
    const bool in_place = call->rules->writes_padding;
    const int64_t *before = call->options[KILN_PAD_BEFORE].list.items;
    const int64_t *after = call->options[KILN_PAD_AFTER].list.items;
    const int64_t *origin = in_place ? desc->pad_before : before;
    const uint32_t mode = call->options[KILN_PAD_MODE].word;
    int64_t whole[KILN_MAX_RANK] = {0};
    for (int32_t axis = 0; axis < call->rank; axis++) {
        whole[axis] = origin[axis] + call->shape[axis] + (in_place ? desc->pad_after : after)[axis];
    }
    int64_t index[KILN_MAX_RANK] = {0};
    const kiln_value *earlier = host->operands[0];
    do {
        bool is_kept = mode == KILN_BORDER_UNDEFINED;
        bool is_constant = false;
        int64_t position = 0;
        for (int32_t axis = 0; axis < call->rank && !is_kept; axis++) {
            const int64_t place = index[axis] - origin[axis];
            const int64_t source = source_of(place, call->shape[axis], mode);
            is_kept = place < -before[axis] || place >= call->shape[axis] + after[axis];
            is_constant = is_constant || source < 0;
            position = in_place ? position * whole[axis] + origin[axis] + source
                                : position * call->shape[axis] + source;
        }
        *output++ = is_kept       ? *earlier
                    : is_constant ? host->element
                                  : host->operands[in_place ? 0 : 1][position];
        earlier++;
    } while (kiln_next_index(call->rank, whole, index));
    return true;
}

const struct kiln_reference kiln_pad_reference = {.compute = compute};
