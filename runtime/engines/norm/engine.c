#include "engines/norm/norm.h"
#include "engines/norm/norm_job.h"

#include <inttypes.h>

static kiln_status infer(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *input = &call->operands[1].desc;
    output->rank = input->rank;
    memcpy(output->shape, input->shape, sizeof output->shape);
    return input->rank > 0 ? kiln_result_settle(call, 2, output)
                           : KILN_INVALID("the input needs an axis");
}

static kiln_status plan(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_result_space result = kiln_result_empty(call);
    struct kiln_space rows = result.batch;
    for (int32_t back = 2; back <= call->rank; back++) {
        rows.axis[rows.rank++] = kiln_result_axis(call, back);
    }
    kiln_result_take_rows(&result, rows);
    result.axis[KILN_COLUMNS] = kiln_result_axis(call, 1);
    return kiln_plan_best(planner, &result.batch);
}

static kiln_status infer_groups(struct kiln_call *call, kiln_desc *output)
{
    const kiln_desc *input = &call->operands[1].desc;
    if (input->rank < 2 || input->rank > 2 + KILN_COLUMNS) {
        return KILN_INVALID("the input needs a batch, channels and up to 3 spatial axes, but has "
                            "shape %s",
                            KILN_SHAPE(*input));
    }
    if (call->options->list.count > 1 || kiln_norm_groups(call) < 1 ||
        input->shape[1] % kiln_norm_groups(call) != 0) {
        return KILN_INVALID("groups takes one number, which must divide the %" PRId64
                            " channels of the input %s",
                            input->shape[1], KILN_SHAPE(*input));
    }
    const int64_t planes = input->shape[0] * input->shape[1];
    KILN_TRY(kiln_check_extent(call->operands[1].count / kiln_max(planes, 1), "a channel's size"));
    return infer(call, output);
}

static kiln_status plan_groups(struct kiln_planner *planner)
{
    const struct kiln_call *call = planner->call;
    struct kiln_column_sets sets = {kiln_result_empty(call),
                                    call->shape[1] / kiln_norm_groups(call)};
    struct kiln_space *batch = &sets.result.batch;
    struct kiln_space pixels = *batch;
    for (int32_t back = 1; back <= call->rank - 2; back++) {
        pixels.axis[pixels.rank++] = kiln_result_axis(call, back);
    }
    batch->axis[batch->rank++] = kiln_result_axis(call, call->rank);
    kiln_result_take_rows(&sets.result, pixels);
    sets.result.axis[KILN_COLUMNS] = kiln_result_axis(call, call->rank - 1);
    return kiln_plan_best(planner, batch);
}

// A thread group grows until its members can keep the whole row in registers. With few rows, it
// grows until each has one vector.
static kiln_status plan_rows(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             const struct kiln_space *batch)
{
    const struct kiln_result_space *result = kiln_result_of(batch);
    const struct kiln_launch launch = kiln_planner_begin(planner, kernel, batch->operands);
    const int64_t columns = result->axis[KILN_COLUMNS].extent;
    kiln_norm_job job = {.stream = kiln_planner_streams(planner, kernel)};
    const int64_t vectors =
        kiln_space_count(batch) * kiln_result_rows(result) * (columns / kernel->lanes);
    const int64_t kept =
        vectors <= planner->compute_units * launch.group * kernel->unroll ? 1 : kernel->unroll;
    while (kernel->lanes > 1 && 1U << job.log2_threads < launch.group &&
           kept * kernel->lanes << job.log2_threads < columns) {
        job.log2_threads++;
    }
    const int64_t rows = kernel->for_cpu
                             ? kiln_ceil_div(kiln_cost_of(kernel, KILN_COST_TASK_ELEMENTS), columns)
                             : launch.group >> job.log2_threads;
    return kiln_result_launch(planner, &launch, result,
                              (struct kiln_tiling){rows, columns, 1, 1, 1}, &job.result,
                              sizeof job);
}

static const struct kiln_kernel *choose_rows(const struct kiln_planner *planner,
                                             const struct kiln_strategy *strategy,
                                             const struct kiln_space *batch)
{
    const struct kiln_result_space *result = kiln_result_of(batch);
    const struct kiln_axis *columns = &result->axis[KILN_COLUMNS];
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    return kernel && columns->stride[1] == 1 && columns->extent >= kernel->lanes &&
                   kiln_result_fits_32_bits(result, 0, NULL)
               ? kernel
               : NULL;
}

static const struct kiln_strategy rows = {
    .name = "norm.rows",
    .needs = "contiguous rows of a vector or more",
    .revision = 1,
    .job_bytes = sizeof(kiln_norm_job),
    .choose = choose_rows,
    .plan = plan_rows,
};
static const struct kiln_strategy general = {
    .name = "norm.general",
    .revision = 1,
    .job_bytes = sizeof(kiln_norm_job),
    .always = true,
    .plan = plan_rows,
};

static const struct kiln_op_rules rules[] = {
    {
        .name = "norm",
        .help = "Normalises along the last axis.",
        .used_by = "layer_norm and rms_norm",
        .number = KILN_ROW_NORM_NUMBER,
        .infer = infer,
        .plan = plan,
        .strategies =
            (const struct kiln_strategy *const[]){&rows, &kiln_norm_columns, &general, NULL},
    },
    {
        .name = "group_norm",
        .help = "Normalises each group of an image's channels.",
        .used_by = "group_norm",
        .number = KILN_GROUP_NORM_NUMBER,
        .options =
            (const struct kiln_option[]){
                {.name = "groups", .kind = KILN_OPTION_SIZES, .help = "of channels; by default, 1"},
                {0}},
        .infer = infer_groups,
        .plan = plan_groups,
        .strategies = (const struct kiln_strategy *const[]){&kiln_norm_columns,
                                                            &kiln_group_norm_general, NULL},
    },
};

const struct kiln_engine kiln_norm_engine = {"norm", rules, KILN_COUNT(rules)};
