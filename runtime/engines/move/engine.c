#include "engines/map/general_job.h"
#include "engines/map/map.h"
#include "engines/map/pixels_job.h"
#include "engines/map/planar_job.h"
#include "engines/map/tiles_job.h"
#include "engines/move/move.h"
#include "op/shape.h"

enum { AXES };

static const struct kiln_option reverse_options[] = {
    [AXES] = {.name = "axes",
              .kind = KILN_OPTION_AXES,
              .help = "the axes to reverse",
              .usual = "all"},
    {0},
};

static kiln_status infer_reverse(struct kiln_call *call, kiln_desc *output)
{
    KILN_TRY(kiln_call_broadcast(call, 1, 1, output));
    return kiln_call_set_axes(call, &call->options[AXES].list, true);
}

static kiln_status plan_reverse(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_call_space(call, 0, 1);
    for (int32_t axis = 0; axis < call->rank; axis++) {
        struct kiln_axis *own = &space.axis[call->rank - 1 - axis];
        if (call->axes >> axis & 1) {
            space.base[1] += own->stride[1] * (own->extent - 1);
            own->stride[1] = -own->stride[1];
        }
    }
    return kiln_map_plan_space(planner, &space);
}

static const struct kiln_option device_axes_options[] = {
    [KILN_INNERMOST_FIRST_OPTION] = {.name = "innermost_first",
                                     .kind = KILN_OPTION_FLAG,
                                     .help = "axis 0 is the last one"},
    {0},
};

static bool has_device_axes(const struct kiln_op_record *op, size_t input_count)
{
    (void)op;
    return input_count == 2;
}

static kiln_status infer_device_axes(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *axes = &call->operands[2].desc;
    if ((axes->type != KILN_U32 && axes->type != KILN_I32) || axes->rank != 1 ||
        axes->shape[0] > 4) {
        return KILN_INVALID(
            "the axes must be a 1-D u32 or i32 tensor of up to 4 entries, not %s of shape %s",
            kiln_type_name(axes->type), KILN_SHAPE(*axes));
    }
    return kiln_call_broadcast(call, 1, 1, output);
}

// Any axis may turn out to be reversed, so none can be merged.
static kiln_status plan_device_axes(struct kiln_planner *planner)
{
    struct kiln_space space = kiln_call_space(planner->call, 0, 1);
    for (int axis = 0; axis < space.rank; axis++) {
        kiln_space_extend(&space, axis, 0, 0);
    }
    return kiln_plan_best(planner, &space);
}

static const struct kiln_option permute_options[] = {
    [AXES] = {.name = "axes",
              .kind = KILN_OPTION_AXES,
              .help = "the input's axes in their new order; by default, reversed"},
    {0},
};

// Leaves the option as the whole order, with no negative axes.
static kiln_status infer_permute(struct kiln_call *call, kiln_desc *output)
{
    struct kiln_list *order = &call->options[AXES].list;
    KILN_TRY(kiln_call_broadcast(call, 1, 1, output));
    if (order->all) {
        return KILN_INVALID("it needs the axes in order, not all of them at once");
    }
    if (order->count > 0 && order->count != (size_t)call->rank) {
        return KILN_INVALID("the order has %zu axes, but the input has %d", order->count,
                            call->rank);
    }
    KILN_TRY(kiln_call_set_axes(call, order, false));
    for (int32_t axis = 0; axis < call->rank; axis++) {
        const int64_t given = order->count ? order->items[axis] : -1 - axis;
        order->items[axis] = given < 0 ? given + call->rank : given;
        output->shape[axis] = call->shape[order->items[axis]];
    }
    return KILN_OK;
}

static kiln_status plan_permute(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    const int64_t *order = call->options[AXES].list.items;
    struct kiln_space space = kiln_call_space(call, 1, 1);
    for (int32_t axis = 0; axis < call->rank; axis++) {
        space.axis[call->rank - 1 - order[axis]].stride[0] = call->operands[0].layout.strides[axis];
    }
    return kiln_map_plan_space(planner, &space);
}

// The input may broadcast to a given output.
static kiln_status infer_copy(struct kiln_call *call, kiln_desc *output)
{
    return kiln_call_broadcast(call, call->has_output ? 0 : 1, 1, output);
}

static kiln_status plan_copy(struct kiln_planner *planner)
{
    struct kiln_space space = kiln_call_space(planner->call, 0, 1);
    return kiln_map_plan_space(planner, &space);
}

static const struct kiln_strategy pixels = {
    .name = "move.pixels",
    .needs = "a dense output of 3 or 4 channels",
    .revision = 1,
    .job_bytes = sizeof(kiln_pixels_job),
    .choose = kiln_pixels_choose,
    .plan = kiln_pixels_plan,
};
static const struct kiln_strategy planar = {
    .name = "move.planar",
    .needs = "pixels of 3 or 4 channels in, and planes out",
    .revision = 1,
    .job_bytes = sizeof(kiln_planar_job),
    .choose = kiln_planar_choose,
    .plan = kiln_planar_plan,
};
const struct kiln_strategy kiln_move_tiles = {
    .name = "move.tiles",
    .needs = "an input whose order in memory is not the output's",
    .revision = 1,
    .job_bytes = sizeof(kiln_tiles_job),
    .choose = kiln_tiles_choose,
    .plan = kiln_tiles_plan,
};
static const struct kiln_strategy general = {
    .name = "move.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_general_job),
    .always = true,
    .plan = kiln_general_plan,
};

static const struct kiln_strategy *const strategies[] = {
    &pixels, &planar, &kiln_move_transpose, &kiln_move_tiles, &kiln_move_rows, &general, NULL,
};

static const struct kiln_op_rules rules[] = {
    {
        .name = "reverse",
        .help = "Reverses the axes that its second input lists.",
        .used_by = "reverse, with its axes in a second input",
        .number = 3,
        .applies = has_device_axes,
        .extra_inputs = 1,
        .options = device_axes_options,
        .copies_bits = true,
        .infer = infer_device_axes,
        .plan = plan_device_axes,
        .strategies = (const struct kiln_strategy *const[]){&kiln_move_dynamic, NULL},
    },
    {
        .name = "reverse",
        .help = "Reverses the order of the elements along some axes.",
        .number = 3,
        .options = reverse_options,
        .copies_bits = true,
        .infer = infer_reverse,
        .plan = plan_reverse,
        .strategies = strategies,
    },
    {
        .name = "permute",
        .help = "Copies a tensor with its axes in another order.",
        .number = 4,
        .options = permute_options,
        .copies_bits = true,
        .infer = infer_permute,
        .plan = plan_permute,
        .strategies = strategies,
    },
    {
        .name = "copy",
        .help = "Copies a tensor, between any strides.",
        .number = 5,
        .copies_bits = true,
        .allows_in_place = true,
        .infer = infer_copy,
        .plan = plan_copy,
        .strategies = strategies,
    },
};

const struct kiln_engine kiln_move_engine = {"move", rules, KILN_COUNT(rules)};
