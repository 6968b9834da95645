#include "engines/pad/mode_job.h"
#include "engines/pad/pad.h"
#include "op/shape.h"

_Static_assert((int)KILN_PAD_CONSTANT == KILN_BORDER_CONSTANT &&
                   (int)KILN_PAD_REPLICATE == KILN_BORDER_REPLICATE &&
                   (int)KILN_PAD_REFLECT == KILN_BORDER_REFLECT &&
                   (int)KILN_PAD_SYMMETRIC == KILN_BORDER_SYMMETRIC,
               "kernels take the mode as the caller gives it");

// clang-format off
#define BORDER_OPTIONS(...) { \
    [KILN_PAD_BEFORE] = {.name = "before", .kind = KILN_OPTION_SIZES, \
                         .help = "the border's width before each axis"}, \
    [KILN_PAD_AFTER] = {.name = "after", .kind = KILN_OPTION_SIZES, \
                        .help = "the border's width after each axis"}, \
    [KILN_PAD_MODE] = {.name = "mode", .kind = KILN_OPTION_WORD, .help = "what the border holds", \
                       .words = (const char *const[]){__VA_ARGS__, NULL}}, \
    [KILN_PAD_VALUE] = {.name = "value", .kind = KILN_OPTION_ELEMENT, \
                        .help = "the value of a constant border"}, \
    {0}}
// clang-format on

static const struct kiln_option pad_options[] =
    BORDER_OPTIONS("constant", "replicate", "reflect", "symmetric");
static const struct kiln_option fill_border_options[] =
    BORDER_OPTIONS("constant", "replicate", "reflect", "symmetric", "undefined");

// Checks one side's widths, and lowers each to `most`, which may be null for no limit.
static kiln_status clip_widths(struct kiln_call *call, int side, const int64_t *most)
{
    struct kiln_list *widths = &call->options[side].list;
    const uint32_t mode = call->options[KILN_PAD_MODE].word;
    if (widths->count > 0 && widths->count != (size_t)call->rank) {
        return KILN_INVALID("%s has %zu widths, but the tensor has %d axes",
                            call->rules->options[side].name, widths->count, call->rank);
    }
    for (int32_t axis = 0; axis < call->rank; axis++) {
        // Past 2^60 a size overflows anyway, and is reported as such.
        widths->items[axis] = kiln_min(widths->items[axis], most ? most[axis] : INT64_C(1) << 60);
        if (call->shape[axis] == 0 && widths->items[axis] > 0 && mode != KILN_BORDER_CONSTANT &&
            mode != KILN_BORDER_UNDEFINED) {
            return KILN_INVALID("axis %d is empty, so only a constant can pad it", axis);
        }
    }
    return KILN_OK;
}

static int64_t width_of(const struct kiln_call *call, int side, int32_t axis)
{
    return call->options[side].list.items[axis];
}

static kiln_status infer_pad(struct kiln_call *call, kiln_desc *output)
{
    KILN_TRY(kiln_call_broadcast(call, 1, 1, output));
    KILN_TRY(clip_widths(call, KILN_PAD_BEFORE, NULL));
    KILN_TRY(clip_widths(call, KILN_PAD_AFTER, NULL));
    for (int32_t axis = 0; axis < call->rank; axis++) {
        output->shape[axis] +=
            width_of(call, KILN_PAD_BEFORE, axis) + width_of(call, KILN_PAD_AFTER, axis);
    }
    return KILN_OK;
}

static kiln_status plan_pad(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_call_space(call, 1, 1);
    for (int32_t axis = 0; axis < call->rank; axis++) {
        const int64_t before = width_of(call, KILN_PAD_BEFORE, axis);
        const int64_t after = width_of(call, KILN_PAD_AFTER, axis);
        space.axis[call->rank - 1 - axis].stride[0] = call->operands[0].layout.strides[axis];
        if (before + after > 0) {
            kiln_space_extend(&space, call->rank - 1 - axis, before, after);
        }
    }
    kiln_space_sort(&space, 0);
    kiln_space_simplify(&space);
    return kiln_plan_best(planner, &space);
}

static kiln_status infer_fill_border(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *padded = &call->operands[0].desc;
    KILN_TRY(kiln_call_broadcast(call, 0, 0, output));
    KILN_TRY(clip_widths(call, KILN_PAD_BEFORE, padded->pad_before));
    return clip_widths(call, KILN_PAD_AFTER, padded->pad_after);
}

// One launch for each axis fills the two slabs at its ends, with the corners that they share with
// the axes inside it. Only the data is ever read, so the launches do not depend on each other.
static kiln_status plan_fill_border(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    if (call->options[KILN_PAD_MODE].word == KILN_BORDER_UNDEFINED) {
        return KILN_OK;
    }
    struct kiln_space space = kiln_call_space(call, 0, 0);
    space.operands = 2;
    for (int at = 0; at < space.rank; at++) {
        space.axis[at].stride[1] = space.axis[at].stride[0];
    }
    for (int at = 0; at < space.rank; at++) {
        const int64_t before = width_of(call, KILN_PAD_BEFORE, call->rank - 1 - at);
        const int64_t after = width_of(call, KILN_PAD_AFTER, call->rank - 1 - at);
        kiln_space_extend(&space, at, before, after);
        space.base[0] -= before * space.axis[at].stride[0];
        struct kiln_space slabs = space;
        slabs.axis[at].extent = before + after;
        KILN_TRY(kiln_space_count(&slabs) > 0 ? kiln_pad_plan_slabs(planner, &slabs, at) : KILN_OK);
    }
    return KILN_OK;
}

static const struct kiln_op_rules rules[] = {
    {
        .name = "pad",
        .help = "Copies a tensor into a larger one, with a border.",
        .number = 7,
        .options = pad_options,
        .copies_bits = true,
        .infer = infer_pad,
        .plan = plan_pad,
        .strategies =
            (const struct kiln_strategy *const[]){&kiln_pad_short, &kiln_pad_rows, &kiln_pad_tiles,
                                                  &kiln_pad_general, NULL},
    },
    {
        .name = "fill_border",
        .help = "Writes a border into a tensor's own padding.",
        .number = 8,
        .options = fill_border_options,
        .copies_bits = true,
        .writes_padding = true,
        .infer = infer_fill_border,
        .plan = plan_fill_border,
        .strategies = (const struct kiln_strategy *const[]){&kiln_pad_general, NULL},
    },
};

const struct kiln_engine kiln_pad_engine = {"pad", rules, KILN_COUNT(rules)};
