#include "engines/softmax/softmax.h"
#include "op/shape.h"
#include "shape/boxes.h"

enum { AXES };

static const struct kiln_option options[] = {
    [AXES] = {.name = "axes",
              .kind = KILN_OPTION_AXES,
              .help = "the one axis to normalise; by default, the last"},
    {0},
};

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    const struct kiln_list *axes = &call->options[AXES].list;
    KILN_TRY(kiln_call_broadcast(call, 1, 1, output));
    if (axes->count > 1 || axes->all || call->rank == 0) {
        return KILN_INVALID("it needs exactly one axis");
    }
    KILN_TRY(kiln_call_set_axes(call, axes, false));
    call->axes = call->axes ? call->axes : 1U << (call->rank - 1);
    if (call->shape[__builtin_ctz(call->axes)] > 1 << 30) {
        return KILN_FAIL(KILN_UNSUPPORTED, "the axis is longer than the limit of 2^30");
    }
    return KILN_OK;
}

static kiln_status plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_call_space(call, 0, 1);
    space.axis[call->rank - 1 - __builtin_ctz(call->axes)].role = KILN_REDUCED;
    kiln_space_sort(&space, 0);
    const struct kiln_space rows = kiln_space_part(&space, KILN_KEPT);
    const struct kiln_axis along = kiln_space_part(&space, KILN_REDUCED).axis[0];
    struct kiln_boxes boxes = {.whole = &rows,
                               .limit = kiln_max(planner->max_elements / along.extent, 1)};
    while (kiln_boxes_next(&boxes)) {
        boxes.box.axis[boxes.box.rank++] = along;
        KILN_TRY(kiln_plan_best(planner, &boxes.box));
    }
    return KILN_OK;
}

static const struct kiln_op_rules rules[] = {
    {
        .name = "softmax",
        .help = "Normalises the exponentials along one axis.",
        .used_by = "softmax and log_softmax",
        .number = 2,
        .options = options,
        .allows_in_place = true,
        .infer = infer,
        .plan = plan,
        .strategies = kiln_softmax_strategies,
    },
};

const struct kiln_engine kiln_softmax_engine = {"softmax", rules, KILN_COUNT(rules)};
