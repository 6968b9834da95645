// Checks an op's options, and turns mul's into what its kernels take.
#include "op/call.h"

#include <float.h>

enum option {
    AXES = 1 << 0,
    ALL_AXES = 1 << 1,
    KEEP_DIMS = 1 << 2,
    INNERMOST_FIRST = 1 << 3,
    SCALE = 1 << 4,
    BORDER = 1 << 5,
    VALUE = 1 << 6,
};

static uint32_t options_taken(const struct kiln_call *call)
{
    switch (call->record->engine) {
    case KILN_ENGINE_MAP:
        return call->record->scaled ? SCALE : 0;
    case KILN_ENGINE_REDUCE:
        return AXES | ALL_AXES | KEEP_DIMS;
    case KILN_ENGINE_REVERSE:
        return call->input_count == 2 ? INNERMOST_FIRST : AXES | ALL_AXES;
    case KILN_ENGINE_SOFTMAX:
    case KILN_ENGINE_PERMUTE:
        return AXES;
    case KILN_ENGINE_FILL:
        return VALUE;
    case KILN_ENGINE_PAD:
    case KILN_ENGINE_FILL_BORDER:
        return BORDER | VALUE;
    default:
        return 0;
    }
}

static uint32_t options_given(const kiln_op *op)
{
    bool border = op->mode != KILN_BORDER_CONSTANT;
    for (int axis = 0; axis < KILN_MAX_RANK; axis++) {
        border = border || op->before[axis] != 0 || op->after[axis] != 0;
    }
    const bool scale = op->scale.numerator != 1 || op->scale.denominator != 1 ||
                       op->rounding != KILN_ROUND_HALF_EVEN || op->overflow != KILN_WRAP;
    return (op->axis_count ? AXES : 0) | (op->flags & KILN_ALL_AXES ? ALL_AXES : 0) |
           (op->flags & KILN_KEEP_DIMS ? KEEP_DIMS : 0) |
           (op->flags & KILN_INNERMOST_FIRST ? INNERMOST_FIRST : 0) | (scale ? SCALE : 0) |
           (border ? BORDER : 0) | (op->value.as.u != 0 ? VALUE : 0);
}

kiln_status kiln_call_check_options(const struct kiln_call *call)
{
    static const char *const names[] = {"list of axes",
                                        "all-axes flag",
                                        "keep-dims flag",
                                        "innermost-first flag",
                                        "scale, rounding or overflow policy",
                                        "border width or mode",
                                        "value"};
    const kiln_op *op = &call->op;
    const uint32_t given = options_given(op);
    const uint32_t unwanted = given & ~options_taken(call);
    if (op->flags & ~(uint32_t)(KILN_ALL_AXES | KILN_KEEP_DIMS | KILN_INNERMOST_FIRST)) {
        return KILN_INVALID("unknown flags 0x%x", op->flags);
    }
    if (unwanted) {
        return KILN_INVALID("this op takes no %s", names[__builtin_ctz(unwanted)]);
    }
    if (given & AXES && given & ALL_AXES) {
        return KILN_INVALID("give a list of axes or the all-axes flag, not both");
    }
    if ((unsigned)op->rounding > KILN_ROUND_ZERO) {
        return KILN_INVALID("unknown rounding %d", (int)op->rounding);
    }
    if ((unsigned)op->overflow > KILN_SATURATE) {
        return KILN_INVALID("unknown overflow policy %d", (int)op->overflow);
    }
    if ((unsigned)op->mode > KILN_BORDER_UNDEFINED) {
        return KILN_INVALID("unknown border mode %d", (int)op->mode);
    }
    return given & AXES ? kiln_check_pointer(op->axes, "the list of axes") : KILN_OK;
}

static void classify(kiln_ratio ratio, kiln_rounding rounding, kiln_scale *scale)
{
    const bool nearest = rounding != KILN_ROUND_ZERO;
    scale->kind = ratio.numerator == ratio.denominator ? KILN_SCALE_ONE : KILN_SCALE_OTHER;
    scale->bias = nearest;
    // 255 is odd, so there are no ties.
    if (ratio.numerator * 255 == ratio.denominator) {
        scale->kind = KILN_SCALE_BY_255;
        scale->bias = nearest ? 127 : 0;
    }
    for (uint32_t shift = 1; shift <= 15; shift++) {
        if (ratio.numerator * (1 << shift) == ratio.denominator) {
            scale->kind = KILN_SCALE_SHIFT;
            scale->shift = shift;
            scale->even_bias = rounding == KILN_ROUND_HALF_EVEN;
            scale->bias = nearest ? (1U << (shift - 1)) - scale->even_bias : 0;
            scale->negative_bias = nearest ? 0 : (1U << shift) - 1;
        }
    }
}

kiln_status kiln_call_prepare_scale(struct kiln_call *call)
{
    const kiln_ratio ratio = call->op.scale;
    // Adding zero turns -0 into 0.
    const double factor = ratio.denominator != 0 ? ratio.numerator / ratio.denominator + 0.0 : -1;
    if (!(factor >= 0 && factor <= DBL_MAX && ratio.denominator - ratio.denominator == 0)) {
        return KILN_INVALID("the scale %g/%g is negative or not finite", ratio.numerator,
                            ratio.denominator);
    }
    kiln_scale *scale = &call->scale;
    *scale = (kiln_scale){.factor = (float)factor, .saturate = call->op.overflow == KILN_SATURATE};
    memcpy(&scale->wide_factor, &factor, sizeof factor);
    classify(ratio, call->op.rounding, scale);

    const int64_t size = call->operands[1].element_size;
    if (kiln_type_is_integer(call->operands[0].desc.type) && size >= 4 &&
        scale->kind != KILN_SCALE_ONE && (size == 8 || scale->kind == KILN_SCALE_OTHER)) {
        return KILN_FAIL(KILN_UNSUPPORTED, "%s does not take the scale %g/%g, only %s",
                         kiln_type_name(call->operands[1].desc.type), ratio.numerator,
                         ratio.denominator, size == 8 ? "1" : "1, 1/255 and 1/2^n up to n = 15");
    }
    return KILN_OK;
}
