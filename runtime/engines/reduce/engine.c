#include "engines/reduce/reduce.h"
#include "op/shape.h"

#include <inttypes.h>

static const struct kiln_option options[] = {
    [KILN_REDUCE_AXES] = {.name = "axes",
                          .kind = KILN_OPTION_AXES,
                          .help = "the axes to reduce",
                          .usual = "all"},
    [KILN_REDUCE_KEEP_DIMS] = {.name = "keep_dims",
                               .kind = KILN_OPTION_FLAG,
                               .help = "keep the reduced axes, with extent 1"},
    [KILN_REDUCE_ALLOW_EMPTY] = {.name = "allow_empty",
                                 .kind = KILN_OPTION_FLAG,
                                 .help = "min and max of no elements give an end of the range"},
    {0},
};

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    const struct kiln_list *axes = &call->options[KILN_REDUCE_AXES].list;
    KILN_TRY(kiln_call_broadcast(call, 1, call->input_count, output));
    if (call->record->gives_index && axes->count != 1 && !axes->all) {
        return KILN_INVALID("give one axis or all axes, not %zu", axes->count);
    }
    KILN_TRY(kiln_call_set_axes(call, axes, false));
    output->rank = 0;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        const bool reduced = call->axes >> axis & 1;
        output->shape[axis] = 0;
        if (!reduced || call->options[KILN_REDUCE_KEEP_DIMS].flag) {
            output->shape[output->rank++] = reduced ? 1 : call->shape[axis];
        }
    }
    if (call->axes == 0 && call->has_output && call->operands[0].desc.rank < call->rank) {
        return KILN_INVALID(
            "no axes were given, so the output keeps the shape %s; to reduce all, set "
            "axes to \"all\", or the flag KILN_ALL_AXES",
            KILN_SHAPE(*call));
    }
    const int64_t length = kiln_final_results(call).total;
    // A quantised total has no infinity to give a float.
    const bool is_quantised = kiln_type_is_quantised(call->operands[1].desc.type);
    const bool may_be_empty =
        call->options[KILN_REDUCE_ALLOW_EMPTY].flag && !call->record->gives_index && !is_quantised;
    if (length == 0 && call->record->needs_elements && !may_be_empty) {
        return KILN_INVALID("a reduced axis of shape %s is empty, and the op has no identity",
                            KILN_SHAPE(*call));
    }
    // A fused op's output may be computed from the index.
    if (call->record->gives_index && !kiln_op_is_fused(call->record) &&
        !kiln_type_holds(output->type, length - 1)) {
        return KILN_INVALID("indices up to %" PRId64 " do not fit %s", length - 1,
                            kiln_type_name(output->type));
    }
    return KILN_OK;
}

// The first input that is not broadcast, or else a lone one. 0 if there is none.
static int whole_input(const struct kiln_space *space)
{
    for (int input = 1; input < space->operands; input++) {
        if (space->operands == 2 || kiln_space_distinct(space, input) == kiln_space_count(space)) {
            return input;
        }
    }
    return 0;
}

static kiln_status plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_space space = kiln_call_space(call, 1, (int)call->input_count);
    const int64_t *output_strides = call->operands[0].layout.strides;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        struct kiln_axis *own = &space.axis[call->rank - 1 - axis];
        own->role = call->axes >> axis & 1 ? KILN_REDUCED : KILN_KEPT;
        own->stride[0] = own->role == KILN_KEPT ? *output_strides : 0;
        output_strides += own->role == KILN_KEPT || call->options[KILN_REDUCE_KEEP_DIMS].flag;
    }
    // Follow the input's order in memory, unless that would change what an index means.
    const bool ordered = call->record->gives_index;
    for (int at = 0; at < space.rank && !ordered; at++) {
        if (space.axis[at].role == KILN_REDUCED && space.axis[at].stride[1] < 0) {
            kiln_space_flip(&space, at);
        }
    }
    const int whole = whole_input(&space);
    if (whole && !(ordered && call->options[KILN_REDUCE_AXES].list.all)) {
        kiln_space_sort(&space, whole);
    }
    kiln_space_simplify(&space);
    return kiln_plan_best(planner, &space);
}

static const struct kiln_strategy *const strategies[] = {
    &kiln_reduce_folded,  &kiln_reduce_short_cpu, &kiln_reduce_short_gpu,
    &kiln_reduce_rows,    &kiln_reduce_columns,   &kiln_reduce_broadcast,
    &kiln_reduce_general, &kiln_reduce_finish,    NULL,
};

static const struct kiln_op_rules rules[] = {
    {
        .name = "reduce",
        .help = "Combines the elements along some axes.",
        .used_by = "reductions",
        .number = 1,
        .options = options,
        .has_every_output = true,
        .listed_by = "reduce",
        .infer = infer,
        .plan = plan,
        .strategies = strategies,
    },
};

const struct kiln_engine kiln_reduce_engine = {"reduce", rules, KILN_COUNT(rules)};
