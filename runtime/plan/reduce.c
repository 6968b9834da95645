// Plans reductions: picks a strategy for the first stage and, if that leaves partial results, lays
// them out in scratch memory and adds the stage that finishes them.
//
// Partial results are indexed [outer kept axes][slot][block]. The block is the inner axes that the
// first stage keeps in one run. Each split of the reduced elements fills one slot, or `fold` slots.
#include "plan/method.h"

enum { SCRATCH_FLOOR = 1 << 20, SCRATCH_SHARE = 100, SCRATCH_ALIGNMENT = 128 };

struct reduction {
    struct kiln_planner *planner;
    const struct kiln_kernel *kernel;
    bool by_columns;
    struct kiln_space space;
    int block_rank; // With a fold, the block may hold reduced axes; the last stage reduces them.
    int64_t fold;   // Indices of the axis outside the block that are laid side by side.

    // The first stage is walked twice: to count the slots, and then to add the launches.
    bool counting;
    int64_t slots;
    int64_t next_slot;
    int64_t next_index;
    struct kiln_stage stage;
    struct kiln_space kept; // As the stage is launched.
};

static int64_t partial_size(const struct kiln_call *call)
{
    return call->signature->partial_bytes + (call->record->gives_index ? 8 : 0);
}

// The partial results that scratch memory may hold: 1% of the input, or 1 MiB.
static int64_t partial_budget(const struct kiln_call *call)
{
    int64_t bytes = 0;
    for (size_t input = 1; input <= call->input_count; input++) {
        bytes += call->operands[input].count * call->operands[input].element_size;
    }
    return (kiln_max(bytes / SCRATCH_SHARE, SCRATCH_FLOOR) - SCRATCH_ALIGNMENT) /
           partial_size(call);
}

static int64_t block_size(const struct reduction *reduction)
{
    struct kiln_space block = reduction->space;
    block.rank = reduction->block_rank;
    return kiln_space_count(&block);
}

// The space as the first stage sees it. Operand 0 becomes the partial results, if there are any.
static struct kiln_space first_stage_space(const struct reduction *reduction, int64_t slots)
{
    struct kiln_space space = reduction->space;
    const bool partial = slots > 1 || reduction->fold > 0;
    int64_t stride = 1;
    for (int at = 0; partial && at < space.rank; at++) {
        struct kiln_axis *axis = &space.axis[at];
        stride *= at == reduction->block_rank ? slots : 1;
        axis->role = at < reduction->block_rank && reduction->fold > 0 ? KILN_KEPT : axis->role;
        axis->stride[0] = axis->role == KILN_KEPT ? stride : 0;
        stride *= axis->role == KILN_KEPT ? axis->extent : 1;
        space.base[0] = 0;
    }
    return space;
}

// The partial results in one slot, and in the block of one slot.
static int64_t slot_size(const struct reduction *reduction, int64_t *block)
{
    const struct kiln_space space = first_stage_space(reduction, reduction->slots);
    int64_t size = 1;
    *block = 1;
    for (int at = 0; at < space.rank; at++) {
        size *= space.axis[at].role == KILN_KEPT ? space.axis[at].extent : 1;
        *block = at < reduction->block_rank ? size : *block;
    }
    return size;
}

// In 8-byte words. Indices come after all the values.
static int64_t index_offset(const struct reduction *reduction)
{
    int64_t block = 0;
    const int64_t bytes = reduction->slots * slot_size(reduction, &block) *
                          reduction->planner->call->signature->partial_bytes;
    return kiln_ceil_div(bytes, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT / 8;
}

static kiln_status launch_kept_box(void *user, const struct kiln_space *kept)
{
    struct reduction *reduction = user;
    struct kiln_launch *launch = NULL;
    KILN_TRY(kiln_stage_launch(reduction->planner, &reduction->stage, kept, &launch));
    kiln_reduce_job *job = &launch->job.reduce;
    if (reduction->stage.finishes) {
        launch->tensors[1] = KILN_SCRATCH;
        job->index_offset = index_offset(reduction);
    } else if (reduction->slots > 1 || reduction->fold > 0) {
        int64_t block = 0;
        slot_size(reduction, &block);
        launch->tensors[0] = KILN_SCRATCH;
        launch->operands[0].base += reduction->next_slot * block;
        job->output_type = KILN_NO_TYPE;
        job->stream = false;
        job->split_stride = block * reduction->stage.fold;
        job->first_index = reduction->next_index;
        job->index_offset = index_offset(reduction);
    }
    return KILN_OK;
}

static kiln_status launch_stage(struct reduction *reduction)
{
    const struct kiln_stage *stage = &reduction->stage;
    const int64_t most = kiln_max((INT64_C(1) << 29) / (stage->splits * stage->team), 1 << 12);
    return kiln_space_each_box(&reduction->kept, kiln_min(reduction->planner->max_elements, most),
                               false, launch_kept_box, reduction);
}

static kiln_status plan_reduced_box(void *user, const struct kiln_space *reduced)
{
    struct reduction *reduction = user;
    struct kiln_stage *stage = &reduction->stage;
    int64_t block = 0;
    // One slot is held back for what a fold leaves over.
    const int64_t spare = partial_budget(reduction->planner->call) / slot_size(reduction, &block) -
                          reduction->next_slot;
    stage->reduced = *reduced;
    kiln_stage_deal(reduction->planner, stage,
                    kiln_max((spare - (stage->fold > 1)) / stage->fold, 1));
    if (!reduction->counting) {
        KILN_TRY(launch_stage(reduction));
    }
    reduction->next_slot += stage->splits * stage->fold;
    reduction->next_index += kiln_space_count(reduced) * stage->fold;
    return KILN_OK;
}

// The first stage has a part for the fold, if there is one, and a part for what that leaves over.
static struct kiln_space part_of(const struct reduction *reduction, int64_t slots, bool left_over)
{
    struct kiln_space space = first_stage_space(reduction, slots);
    const int at = reduction->block_rank;
    const int64_t fold = reduction->fold;
    if (fold <= 1) {
        return space;
    }
    const int64_t extent = space.axis[at].extent;
    if (left_over) {
        kiln_space_narrow(&space, at, extent - extent % fold, extent % fold);
        return space;
    }
    space.axis[at].extent = extent / fold;
    for (int input = 1; input < space.operands; input++) {
        space.axis[at].stride[input] *= fold;
    }
    // The block is dense in every operand, so it and the fold are one axis.
    space.axis[0].extent = block_size(reduction) * fold;
    for (int inner = 1; inner < at; inner++) {
        kiln_space_remove(&space, 1);
    }
    return space;
}

static kiln_status plan_part(struct reduction *reduction, bool left_over)
{
    // Which kept axes merge depends on the number of slots. Both walks must deal the work alike,
    // so they deal it as if there were one.
    const struct kiln_space dealt = part_of(reduction, 1, left_over);
    const struct kiln_space launched = part_of(reduction, reduction->slots, left_over);
    const struct kiln_space reduced = kiln_space_part(&launched, KILN_REDUCED);
    reduction->kept = kiln_space_part(&launched, KILN_KEPT);
    reduction->stage = (struct kiln_stage){
        .kernel =
            left_over ? kiln_planner_kernel(reduction->planner, "general", 0) : reduction->kernel,
        .by_columns = reduction->by_columns && !left_over,
        .kept = kiln_space_part(&dealt, KILN_KEPT),
        .fold = left_over ? 1 : kiln_max(reduction->fold, 1)};
    return kiln_space_each_box(&reduced, reduction->planner->max_elements, false, plan_reduced_box,
                               reduction);
}

static kiln_status plan_first_stage(struct reduction *reduction)
{
    reduction->next_slot = 0;
    reduction->next_index = 0;
    KILN_TRY(plan_part(reduction, false));
    const bool left_over =
        reduction->fold > 1 &&
        reduction->space.axis[reduction->block_rank].extent % reduction->fold != 0;
    return left_over ? plan_part(reduction, true) : KILN_OK;
}

static kiln_status plan_last_stage(struct reduction *reduction)
{
    const struct kiln_space partials = first_stage_space(reduction, reduction->slots);
    struct kiln_space space = {.operands = 2, .base = {reduction->space.base[0]}};
    int64_t block = 0;
    const int64_t count = reduction->slots * slot_size(reduction, &block);
    for (int at = 0; at < partials.rank; at++) {
        const struct kiln_axis *axis = &reduction->space.axis[at];
        if (partials.axis[at].role == KILN_KEPT) {
            space.axis[space.rank++] =
                (struct kiln_axis){.extent = axis->extent,
                                   .stride = {axis->stride[0], partials.axis[at].stride[0]},
                                   .role = axis->role};
        }
    }
    space.axis[space.rank++] =
        (struct kiln_axis){.extent = reduction->slots, .stride = {0, block}, .role = KILN_REDUCED};
    reduction->stage =
        (struct kiln_stage){.kernel = kiln_planner_kernel(reduction->planner, "finish", 0),
                            .finishes = true,
                            .kept = kiln_space_part(&space, KILN_KEPT),
                            .reduced = kiln_space_part(&space, KILN_REDUCED)};
    reduction->kept = reduction->stage.kept;
    kiln_stage_deal(reduction->planner, &reduction->stage, 1);
    reduction->planner->recipe.scratch_bytes =
        (uint64_t)(8 * (index_offset(reduction) +
                        (reduction->planner->call->record->gives_index ? count : 0)));
    return launch_stage(reduction);
}

kiln_status kiln_plan_reduce(struct kiln_planner *planner)
{
    const struct kiln_method method = kiln_choose_method(planner, partial_budget(planner->call));
    if (method.is_short) {
        return kiln_short_plan(planner, &method.space);
    }
    struct reduction reduction = {.planner = planner,
                                  .kernel = method.kernel,
                                  .by_columns = method.by_columns,
                                  .space = method.space,
                                  .block_rank = method.block_rank,
                                  .fold = method.fold,
                                  .counting = true,
                                  .slots = 1};
    KILN_TRY(plan_first_stage(&reduction));
    reduction.slots = reduction.next_slot;
    reduction.counting = false;
    KILN_TRY(plan_first_stage(&reduction));
    return reduction.slots > 1 || reduction.fold > 0 ? plan_last_stage(&reduction) : KILN_OK;
}
