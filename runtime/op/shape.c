#include "op/shape.h"

#include <inttypes.h>

// The extent of an operand's first `own_rank` axes, along an axis of a larger rank.
static int64_t extent_at(const kiln_desc *desc, int32_t own_rank, int32_t rank, int32_t axis)
{
    const int32_t own = axis - (rank - own_rank);
    return own >= 0 ? desc->shape[own] : 1;
}

kiln_status kiln_broadcast_batches(const struct kiln_geometry *operands, size_t count,
                                   const int32_t *kept_axes, int32_t *rank, int64_t *shape)
{
    int32_t ranks[KILN_MAX_OPERANDS];
    *rank = 0;
    for (size_t at = 0; at < count; at++) {
        ranks[at] = operands[at].desc.rank - (kept_axes ? kept_axes[at] : 0);
        *rank = (int32_t)kiln_max(*rank, ranks[at]);
    }
    for (int32_t axis = 0; axis < *rank; axis++) {
        const kiln_desc *decider = NULL;
        shape[axis] = 1;
        for (size_t at = 0; at < count; at++) {
            const kiln_desc *desc = &operands[at].desc;
            const int64_t extent = extent_at(desc, ranks[at], *rank, axis);
            if (decider && extent != 1 && extent != shape[axis]) {
                return KILN_INVALID("%sshapes %s and %s do not broadcast (axis %d: %" PRId64
                                    " and %" PRId64 ")",
                                    kept_axes ? "the leading axes of " : "", KILN_SHAPE(*decider),
                                    KILN_SHAPE(*desc), axis, shape[axis], extent);
            }
            if (!decider && extent != 1) {
                decider = desc;
                shape[axis] = extent;
            }
        }
    }
    return KILN_OK;
}

kiln_status kiln_call_broadcast(struct kiln_call *call, size_t first, size_t last,
                                kiln_desc *output)
{
    KILN_TRY(kiln_broadcast_batches(call->operands + first, last + 1 - first, NULL, &call->rank,
                                    call->shape));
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
