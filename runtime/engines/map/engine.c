#include "engines/map/map.h"
#include "op/shape.h"
#include "shape/boxes.h"

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    return kiln_call_broadcast(call, 1, call->input_count, output);
}

static bool takes_scale(const struct kiln_op_record *op, size_t input_count)
{
    (void)input_count;
    return kiln_map_takes_scale(op);
}

static kiln_status infer_with_scale(struct kiln_call *call, kiln_desc *output)
{
    KILN_TRY(infer(call, output));
    return kiln_scale_check(call, output->type);
}

enum { VALUE };

static const struct kiln_option fill_options[] = {
    [VALUE] = {.name = "value", .kind = KILN_OPTION_ELEMENT, .help = "the value to write"},
    {0},
};

// Its kernels are those of a map that has no input, and that takes the value as a parameter.
static kiln_status infer_fill(struct kiln_call *call, kiln_desc *output)
{
    call->params[0] = (struct kiln_param_value){
        .type = output->type, .is_set = true, .bits = call->options[VALUE].bits};
    call->param_count = 1;
    return kiln_call_broadcast(call, 0, 0, output);
}

void kiln_map_order(struct kiln_space *space)
{
    for (int axis = 0; axis < space->rank; axis++) {
        if (space->axis[axis].stride[0] < 0) {
            kiln_space_flip(space, axis);
        }
    }
    kiln_space_sort(space, 0);
    kiln_space_simplify(space);
}

kiln_status kiln_map_plan_space(struct kiln_planner *planner, struct kiln_space *space)
{
    kiln_map_order(space);
    struct kiln_boxes boxes = {
        .whole = space, .limit = planner->max_elements, .narrow_offsets = true};
    while (kiln_boxes_next(&boxes)) {
        kiln_space_simplify(&boxes.box);
        KILN_TRY(kiln_plan_best(planner, &boxes.box));
    }
    return KILN_OK;
}

static kiln_status plan(struct kiln_planner *planner)
{
    struct kiln_space space = kiln_call_space(planner->call, 0, (int)planner->call->input_count);
    return kiln_map_plan_space(planner, &space);
}

static const struct kiln_strategy *const strategies[] = {
    &kiln_map_flat,
    &kiln_map_pixels,
    &kiln_map_planar,
    &kiln_map_tiles,
    &kiln_map_rows,
    &kiln_map_general,
    NULL,
};

static const struct kiln_op_rules rules[] = {
    {
        .name = "map",
        .help = "Multiplies its inputs, which broadcast, and scales the product.",
        .used_by = "mul",
        .number = 0,
        .applies = takes_scale,
        .options = kiln_scale_options,
        .allows_in_place = true,
        .infer = infer_with_scale,
        .plan = plan,
        .strategies = strategies,
    },
    {
        .name = "map",
        .help = "Computes each element from the inputs' elements at its index. Inputs broadcast.",
        .number = 0,
        .allows_in_place = true,
        .infer = infer,
        .plan = plan,
        .strategies = strategies,
    },
    {
        .name = "fill",
        .help = "Writes one value to every element.",
        .number = 6,
        .options = fill_options,
        .copies_bits = true,
        .infer = infer_fill,
        .plan = plan,
        .strategies = strategies,
    },
};

const struct kiln_engine kiln_map_engine = {"map", rules, KILN_COUNT(rules)};
