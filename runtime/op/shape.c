// Each engine's rule for its axes and for the shape of its output.
#include "op/call.h"

#include "base/numbers.h"

#include <inttypes.h>

// An operand's extent along an axis of a larger rank.
static int64_t extent_at(const kiln_desc *desc, int32_t rank, int32_t axis)
{
    const int32_t own = axis - (rank - desc->rank);
    return own >= 0 ? desc->shape[own] : 1;
}

// Broadcasts operands `first` to `last`.
static kiln_status broadcast(struct kiln_call *call, size_t first, size_t last)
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
    // A reduction's output is smaller than this shape, so its size is checked here.
    const kiln_desc whole = kiln_desc_make(KILN_U8, call->rank, call->shape);
    struct kiln_geometry unused;
    return kiln_geometry_from(&whole, &unused);
}

static kiln_status read_axes(struct kiln_call *call, bool may_repeat)
{
    call->axes = call->op.flags & KILN_ALL_AXES ? (1U << call->rank) - 1 : 0;
    for (size_t at = 0; at < call->op.axis_count; at++) {
        int32_t axis = 0;
        KILN_TRY(kiln_axis_resolve(call->op.axes[at], call->rank, &axis));
        if (call->axes >> axis & 1 && !may_repeat) {
            return KILN_INVALID("axis %d is repeated", axis);
        }
        call->axes |= 1U << axis;
    }
    return KILN_OK;
}

static kiln_status shape_reduction(struct kiln_call *call, kiln_desc *output)
{
    if (call->record->gives_index && call->op.axis_count != 1 &&
        !(call->op.flags & KILN_ALL_AXES)) {
        return KILN_INVALID("give one axis or all axes, not %zu", call->op.axis_count);
    }
    KILN_TRY(read_axes(call, false));
    int64_t length = 1;
    output->rank = 0;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        const bool reduced = call->axes >> axis & 1;
        length *= reduced ? call->shape[axis] : 1;
        output->shape[axis] = 0;
        if (!reduced || call->op.flags & KILN_KEEP_DIMS) {
            output->shape[output->rank++] = reduced ? 1 : call->shape[axis];
        }
    }
    if (length == 0 && call->record->needs_elements) {
        return KILN_INVALID("a reduced axis of shape %s is empty, and the op has no identity",
                            KILN_SHAPE(*call));
    }
    if (call->record->gives_index && !kiln_type_holds(output->type, length - 1)) {
        return KILN_INVALID("indices up to %" PRId64 " do not fit %s", length - 1,
                            kiln_type_name(output->type));
    }
    return KILN_OK;
}

static kiln_status check_softmax(struct kiln_call *call)
{
    if (call->op.axis_count > 1 || call->rank == 0) {
        return KILN_INVALID("it needs exactly one axis");
    }
    KILN_TRY(read_axes(call, false));
    call->axes = call->axes ? call->axes : 1U << (call->rank - 1);
    if (call->shape[__builtin_ctz(call->axes)] > 1 << 30) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the axis is longer than the limit of 2^30");
    }
    return KILN_OK;
}

static kiln_status check_device_axes(const kiln_desc *axes)
{
    if ((axes->type != KILN_U32 && axes->type != KILN_I32) || axes->rank != 1 ||
        axes->shape[0] > 4) {
        return KILN_INVALID(
            "the axes must be a 1-D u32 or i32 tensor of up to 4 entries, not %s of shape %s",
            kiln_type_name(axes->type), KILN_SHAPE(*axes));
    }
    return KILN_OK;
}

static kiln_status shape_permutation(struct kiln_call *call, kiln_desc *output)
{
    for (int32_t axis = 0; axis < call->rank; axis++) {
        call->order[axis] = call->rank - 1 - axis;
    }
    if (call->op.axis_count > 0) {
        if (call->op.axis_count != (size_t)call->rank) {
            return KILN_INVALID("the order has %zu axes, but the input has %d", call->op.axis_count,
                                call->rank);
        }
        KILN_TRY(kiln_order_resolve(call->op.axes, call->rank, call->order));
    }
    for (int32_t axis = 0; axis < call->rank; axis++) {
        output->shape[axis] = call->shape[call->order[axis]];
    }
    return KILN_OK;
}

// Clips fill_border's widths to the padding, and adds pad's to the output.
static kiln_status shape_border(struct kiln_call *call, kiln_desc *output)
{
    kiln_op *op = &call->op;
    const bool in_place = call->record->engine == KILN_ENGINE_FILL_BORDER;
    const kiln_desc *padded = &call->operands[0].desc;
    if (op->mode == KILN_BORDER_UNDEFINED && !in_place) {
        return KILN_INVALID("the undefined mode is only for fill_border");
    }
    for (int32_t axis = 0; axis < KILN_MAX_RANK; axis++) {
        int64_t *before = &op->before[axis];
        int64_t *after = &op->after[axis];
        if (*before < 0 || *after < 0) {
            return KILN_INVALID("the border on axis %d is negative", axis);
        }
        if (axis >= call->rank) {
            KILN_TRY(*before || *after ? kiln_axis_resolve(axis, call->rank, &axis) : KILN_OK);
            continue;
        }
        // Past this a size overflows anyway, and is reported as such.
        *before = kiln_min(*before, in_place ? padded->pad_before[axis] : INT64_C(1) << 60);
        *after = kiln_min(*after, in_place ? padded->pad_after[axis] : INT64_C(1) << 60);
        output->shape[axis] += in_place ? 0 : *before + *after;
        if (call->shape[axis] == 0 && *before + *after > 0 && op->mode != KILN_BORDER_CONSTANT &&
            op->mode != KILN_BORDER_UNDEFINED) {
            return KILN_INVALID("axis %d is empty, so only a constant can pad it", axis);
        }
    }
    return KILN_OK;
}

kiln_status kiln_call_shape_output(struct kiln_call *call, kiln_desc *output)
{
    const uint32_t engine = call->record->engine;
    const size_t inputs = call->record->input_count;
    const bool shaped_by_output = inputs == 0 || (engine == KILN_ENGINE_COPY && call->has_output);
    KILN_TRY(broadcast(call, shaped_by_output ? 0 : 1, inputs));
    output->rank = call->rank;
    memcpy(output->shape, call->shape, (size_t)call->rank * sizeof(int64_t));
    switch (engine) {
    case KILN_ENGINE_REDUCE:
        return shape_reduction(call, output);
    case KILN_ENGINE_SOFTMAX:
        return check_softmax(call);
    case KILN_ENGINE_REVERSE:
        return call->input_count == 2 ? check_device_axes(&call->operands[2].desc)
                                      : read_axes(call, true);
    case KILN_ENGINE_PERMUTE:
        return shape_permutation(call, output);
    case KILN_ENGINE_PAD:
    case KILN_ENGINE_FILL_BORDER:
        return shape_border(call, output);
    default:
        return KILN_OK;
    }
}
