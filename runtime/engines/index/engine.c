#include "engines/index/index.h"

#include "op/shape.h"

#include <inttypes.h>

static const struct kiln_option options[] = {
    [KILN_INDEX_OPERANDS] =
        {.name = "operands",
         .kind = KILN_OPTION_NUMBERS,
         .help =
             "for each operand: its rank, its packed axes, whether it broadcasts, and its extents"},
    [KILN_INDEX_LOOPS] = {.name = "loops",
                          .kind = KILN_OPTION_NUMBERS,
                          .help = "extents, innermost first"},
    [KILN_INDEX_SIZES] = {.name = "sizes",
                          .kind = KILN_OPTION_NUMBERS,
                          .help = "what the kernel reads"},
    [KILN_INDEX_ACROSS] = {.name = "across",
                           .kind = KILN_OPTION_NUMBERS,
                           .help = "the extents of the loops within one element or task"},
    {0},
};

kiln_status kiln_index_forms(const struct kiln_call *call, struct kiln_index_form *forms)
{
    struct kiln_numbers rest = call->options[KILN_INDEX_OPERANDS].numbers;
    const struct kiln_numbers loops = call->options[KILN_INDEX_LOOPS].numbers;
    bool is_whole = loops.count >= 1 && loops.count <= KILN_MAX_INDEXED_AXES &&
                    call->options[KILN_INDEX_SIZES].numbers.count <= KILN_MAX_INDEX_SIZES;
    for (size_t at = 0; is_whole && at <= call->input_count; at++) {
        const int64_t rank = rest.count >= 3 ? rest.items[0] : -1;
        is_whole = rank >= 0 && rank <= KILN_MAX_INDEXED_AXES && rest.count >= 3 + (size_t)rank &&
                   rest.items[1] >= 0 && rest.items[1] <= rank;
        if (is_whole) {
            forms[at] = (struct kiln_index_form){(int32_t)rank, (int32_t)rest.items[1],
                                                 rest.items[2], rest.items + 3};
            rest = (struct kiln_numbers){rest.items + 3 + rank, rest.count - 3 - (size_t)rank};
        }
    }
    return is_whole && call->is_node ? KILN_OK : KILN_INVALID("only its pipeline can call it");
}

static kiln_status check_axes(const kiln_desc *desc, const struct kiln_index_form *form)
{
    for (int32_t back = 1; back <= form->rank; back++) {
        const int64_t extent = back <= desc->rank ? desc->shape[desc->rank - back] : -1;
        const int64_t wanted = form->extents[form->rank - back];
        if (extent != wanted && !(form->broadcasts && kiln_abs(extent) == 1)) {
            return KILN_INVALID("shape %s should %s %s", KILN_SHAPE(*desc),
                                form->broadcasts ? "broadcast to" : "end in",
                                kiln_format_list(form->extents, form->rank).text);
        }
        if (wanted > INT32_MAX / 2) {
            return KILN_FAIL(KILN_UNSUPPORTED,
                             "an indexed axis of %" PRId64 " is past the limit of 2^30", wanted);
        }
    }
    return KILN_OK;
}

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    struct kiln_index_form forms[KILN_MAX_OPERANDS] = {0};
    KILN_TRY(kiln_index_forms(call, forms));
    int32_t indexed_axes[KILN_MAX_OPERANDS];
    for (size_t at = 1; at <= call->input_count; at++) {
        KILN_TRY(check_axes(&call->operands[at].desc, &forms[at]));
        indexed_axes[at - 1] = forms[at].rank;
    }
    KILN_TRY(kiln_broadcast_batches(call->operands + 1, call->input_count, indexed_axes,
                                    &call->rank, call->shape));
    if (call->rank + forms->rank > KILN_MAX_RANK) {
        return KILN_INVALID("the output would have more than %d axes", KILN_MAX_RANK);
    }
    output->rank = call->rank + forms->rank;
    for (int32_t axis = 0; axis < output->rank; axis++) {
        output->shape[axis] =
            axis < call->rank ? call->shape[axis] : forms->extents[axis - call->rank];
    }
    return check_axes(output, forms);
}

static kiln_status plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_index_form forms[KILN_MAX_OPERANDS] = {0};
    struct kiln_space batch = {.rank = call->rank, .operands = (int)call->input_count + 1};
    KILN_TRY(kiln_index_forms(call, forms));
    for (int axis = 0; axis < batch.rank; axis++) {
        batch.axis[axis].extent = call->shape[call->rank - 1 - axis];
        for (int at = 0; at < batch.operands; at++) {
            batch.axis[axis].stride[at] =
                kiln_stride_from_end(&call->operands[at], forms[at].rank + axis + 1);
        }
    }
    kiln_space_simplify(&batch);
    return kiln_space_count(&batch) > 0 ? kiln_plan_best(planner, &batch) : KILN_OK;
}

static const struct kiln_op_rules rules[] = {
    {
        .name = "index",
        .help = "Computes each element from its coordinates.",
        .number = 9,
        .options = options,
        .only_in_pipelines = true,
        .infer = infer,
        .plan = plan,
        .strategies =
            (const struct kiln_strategy *const[]){&kiln_index_rows, &kiln_index_general, NULL},
    },
    {
        .name = "tasks",
        .help = "Gives each task to a work-group.",
        .number = 10,
        .options = options,
        .only_in_pipelines = true,
        .infer = infer,
        .plan = plan,
        .strategies = (const struct kiln_strategy *const[]){&kiln_index_tasks, NULL},
    },
};

const struct kiln_engine kiln_index_engine = {"index", rules, KILN_COUNT(rules)};
