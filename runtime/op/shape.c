#include "op/shape.h"

#include <inttypes.h>

// An operand's extent along an axis of a larger rank.
static int64_t extent_at(const kiln_desc *desc, int32_t rank, int32_t axis)
{
    const int32_t own = axis - (rank - desc->rank);
    return own >= 0 ? desc->shape[own] : 1;
}

kiln_status kiln_call_broadcast(struct kiln_call *call, size_t first, size_t last,
                                kiln_desc *output)
{
    call->rank = 0;
    for (size_t at = first; at <= last; at++) {
        call->rank = (int32_t)kiln_max(call->rank, call->operands[at].desc.rank);
    }
    for (int32_t axis = 0; axis < call->rank; axis++) {
        const kiln_desc *decider = NULL;
        call->shape[axis] = 1;
        for (size_t at = first; at <= last; at++) {
            const kiln_desc *desc = &call->operands[at].desc;
            const int64_t extent = extent_at(desc, call->rank, axis);
            if (decider && extent != 1 && extent != call->shape[axis]) {
                return KILN_INVALID(
                    "shapes %s and %s do not broadcast (axis %d: %" PRId64 " and %" PRId64 ")",
                    KILN_SHAPE(*decider), KILN_SHAPE(*desc), axis, call->shape[axis], extent);
            }
            if (!decider && extent != 1) {
                decider = desc;
                call->shape[axis] = extent;
            }
        }
    }
    output->rank = call->rank;
    memcpy(output->shape, call->shape, (size_t)call->rank * sizeof(int64_t));
    // The output may end up smaller than this shape, so its size is checked here.
    const kiln_desc whole = kiln_desc_make(KILN_U8, call->rank, call->shape);
    struct kiln_geometry unused;
    return kiln_geometry_from(&whole, &unused);
}

kiln_status kiln_call_set_axes(struct kiln_call *call, const struct kiln_list *axes,
                               bool may_repeat)
{
    call->axes = axes->all ? (1U << call->rank) - 1 : 0;
    for (size_t at = 0; at < axes->count; at++) {
        int32_t axis = 0;
        KILN_TRY(kiln_axis_resolve(axes->items[at], call->rank, &axis));
        if (call->axes >> axis & 1 && !may_repeat) {
            return KILN_INVALID("axis %d is repeated", axis);
        }
        call->axes |= 1U << axis;
    }
    return KILN_OK;
}

struct kiln_space kiln_call_space(const struct kiln_call *call, int first, int last)
{
    struct kiln_space space = {.rank = call->rank, .operands = last + 1};
    for (int at = 0; at < space.rank; at++) {
        space.axis[at].extent = call->shape[call->rank - 1 - at];
        for (int operand = first; operand <= last; operand++) {
            const struct kiln_geometry *geometry = &call->operands[operand];
            const int own = geometry->desc.rank - 1 - at;
            const bool repeats = own < 0 || geometry->desc.shape[own] != space.axis[at].extent;
            space.axis[at].stride[operand] = repeats ? 0 : geometry->layout.strides[own];
        }
    }
    return space;
}
