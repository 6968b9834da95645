// Lays out a reduction's partial results, and plans the passes that write and finish them.
//
// They are indexed [outer kept axes][slot][block]. The block is the inner axes that the first pass
// keeps in one span. Each chunk of the reduced elements fills one slot, or `fold` slots.
#include "base/array.h"
#include "engines/reduce/reduce.h"
#include "shape/boxes.h"

#include <stdlib.h>

enum { BUDGET_FLOOR = 1 << 20, BUDGET_SHARE = 100 };

// A part of the first pass, before the number of slots is known.
struct piece {
    struct kiln_pass pass;
    bool left_over; // It covers the indices that do not fill a fold.
    int64_t first_slot;
    int64_t first_index;
};

struct partials {
    const struct kiln_reduction *reduction;
    int64_t block;     // Partial results in the block of one slot.
    int64_t slot_size; // In one slot.
    int64_t slots;
    int64_t indices; // The reduced elements that the pieces cover.
    struct piece *pieces;
    size_t piece_count;
};

// 1% of the input, or 1 MiB.
int64_t kiln_partial_budget(const struct kiln_call *call)
{
    int64_t bytes = 0;
    for (size_t input = 1; input <= call->input_count; input++) {
        bytes += call->operands[input].count * call->operands[input].element_size;
    }
    return (kiln_max(bytes / BUDGET_SHARE, BUDGET_FLOOR) - KILN_ARENA_ALIGNMENT) /
           (call->signature->partial_bytes + (call->record->gives_index ? 8 : 0));
}

static bool has_partials(const struct kiln_reduction *reduction, int64_t slots)
{
    return slots > 1 || reduction->fold > 0 || reduction->reorders;
}

// The space as the first pass sees it. Operand 0 becomes the partial results, if there are any.
static struct kiln_space first_pass_space(const struct kiln_reduction *reduction, int64_t slots)
{
    struct kiln_space space = *reduction->space;
    int64_t stride = 1;
    for (int at = 0; has_partials(reduction, slots) && at < space.rank; at++) {
        struct kiln_axis *axis = &space.axis[at];
        stride *= at == reduction->block_rank ? slots : 1;
        axis->role = at < reduction->block_rank && reduction->fold > 0 ? KILN_KEPT : axis->role;
        axis->stride[0] = axis->role == KILN_KEPT ? stride : 0;
        stride *= axis->role == KILN_KEPT ? axis->extent : 1;
        space.base[0] = 0;
    }
    return space;
}

// The part of that space which is folded, or the part that the fold leaves over.
static struct kiln_space part_of(const struct kiln_reduction *reduction, int64_t slots,
                                 bool left_over)
{
    struct kiln_space space = first_pass_space(reduction, slots);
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
    space.axis[0].extent = kiln_space_inner_count(reduction->space, at) * fold;
    for (int inner = 1; inner < at; inner++) {
        kiln_space_remove(&space, 1);
    }
    return space;
}

static void measure_slot(struct partials *partials)
{
    const struct kiln_space space = first_pass_space(partials->reduction, 1);
    partials->block = partials->slot_size = 1;
    for (int at = 0; at < space.rank; at++) {
        partials->slot_size *= space.axis[at].role == KILN_KEPT ? space.axis[at].extent : 1;
        partials->block =
            at < partials->reduction->block_rank ? partials->slot_size : partials->block;
    }
}

// Which kept axes merge depends on the number of slots, so work is divided as if there were one.
static kiln_status list_pieces(const struct kiln_planner *planner, struct partials *partials,
                               bool left_over)
{
    const struct kiln_reduction *reduction = partials->reduction;
    const struct kiln_space space = part_of(reduction, 1, left_over);
    const struct kiln_space reduced = kiln_space_part(&space, KILN_REDUCED);
    const int64_t budget = kiln_partial_budget(planner->call) / partials->slot_size;
    const int64_t fold = left_over ? 1 : kiln_max(reduction->fold, 1);
    struct kiln_boxes boxes = {.whole = &reduced, .limit = planner->max_elements};
    while (kiln_boxes_next(&boxes)) {
        struct piece piece = {
            .pass = {.kernel = left_over ? kiln_planner_kernel(planner, &kiln_reduce_general, 0)
                                         : reduction->kernel,
                     .method = left_over ? &kiln_by_tasks : reduction->method,
                     .kept = kiln_space_part(&space, KILN_KEPT),
                     .reduced = boxes.box,
                     .fold = fold,
                     .results = kiln_final_results(planner->call)},
            .left_over = left_over,
            .first_slot = partials->slots,
            .first_index = partials->indices};
        // One slot is held back for what a fold leaves over.
        const int64_t spare = budget - partials->slots - (fold > 1);
        piece.pass.method->divide(planner, &piece.pass, kiln_max(spare / fold, 1));
        partials->slots += kiln_pass_splits(&piece.pass) * fold;
        partials->indices += kiln_space_count(&boxes.box) * fold;
        KILN_TRY(kiln_check_launch_count(partials->piece_count + 1));
        KILN_TRY(
            kiln_array_append(&partials->pieces, &partials->piece_count, &piece, sizeof piece));
    }
    return KILN_OK;
}

static kiln_status launch_pass(struct kiln_planner *planner, const struct kiln_pass *pass,
                               const struct kiln_space *kept)
{
    // A launch numbers its work-items in 32 bits.
    const int64_t most =
        kiln_max((INT64_C(1) << 29) / (kiln_pass_splits(pass) * pass->threads), 1 << 12);
    struct kiln_boxes boxes = {.whole = kept, .limit = kiln_min(planner->max_elements, most)};
    while (kiln_boxes_next(&boxes)) {
        KILN_TRY(pass->method->launch(planner, pass, &boxes.box));
    }
    return KILN_OK;
}

static struct kiln_pass last_pass(const struct kiln_planner *planner,
                                  const struct partials *partials)
{
    const struct kiln_space *whole = partials->reduction->space;
    const struct kiln_space first = first_pass_space(partials->reduction, partials->slots);
    struct kiln_space space = {.operands = 2, .base = {whole->base[0]}};
    for (int at = 0; at < first.rank; at++) {
        const struct kiln_axis *axis = &whole->axis[at];
        if (first.axis[at].role == KILN_KEPT) {
            space.axis[space.rank++] =
                (struct kiln_axis){.extent = axis->extent,
                                   .stride = {axis->stride[0], first.axis[at].stride[0]},
                                   .role = axis->role};
        }
    }
    space.axis[space.rank++] = (struct kiln_axis){
        .extent = partials->slots, .stride = {0, partials->block}, .role = KILN_REDUCED};
    struct kiln_pass pass = {.kernel = kiln_planner_kernel(planner, &kiln_reduce_finish, 0),
                             .method = &kiln_by_tasks,
                             .kept = kiln_space_part(&space, KILN_KEPT),
                             .reduced = kiln_space_part(&space, KILN_REDUCED),
                             .reads_partials = true,
                             .results = kiln_final_results(planner->call)};
    pass.method->divide(planner, &pass, 1);
    pass.chunk = kiln_space_count(&pass.reduced);
    return pass;
}

// Indices come after all the values.
static kiln_status add_temporary(struct kiln_planner *planner, const struct partials *partials,
                                 uint32_t *buffer, int64_t *index_offset)
{
    const int64_t count = partials->slots * partials->slot_size;
    const int64_t size = planner->call->signature->partial_bytes;
    const int64_t value_bytes =
        kiln_ceil_div(count * size, KILN_ARENA_ALIGNMENT) * KILN_ARENA_ALIGNMENT;
    const int64_t index_bytes = planner->call->record->gives_index ? 8 * count : 0;
    KILN_TRY(kiln_recipe_add_temporary(planner->recipe, (uint64_t)(value_bytes + index_bytes), size,
                                       buffer));
    *index_offset = value_bytes / 8;
    return KILN_OK;
}

static kiln_status launch_all(struct kiln_planner *planner, const struct partials *partials)
{
    const bool has_two_passes = has_partials(partials->reduction, partials->slots);
    uint32_t buffer = 0;
    int64_t index_offset = 0;
    KILN_TRY(has_two_passes ? add_temporary(planner, partials, &buffer, &index_offset) : KILN_OK);
    for (size_t at = 0; at < partials->piece_count; at++) {
        struct piece *piece = &partials->pieces[at];
        struct kiln_pass *pass = &piece->pass;
        const struct kiln_space space =
            part_of(partials->reduction, partials->slots, piece->left_over);
        const struct kiln_space kept = kiln_space_part(&space, KILN_KEPT);
        pass->writes_partials = has_two_passes;
        pass->partials = buffer;
        pass->output_base = piece->first_slot * partials->block;
        pass->results.first_index = piece->first_index;
        pass->results.split_stride = partials->block * pass->fold;
        pass->results.index_offset = index_offset;
        KILN_TRY(launch_pass(planner, pass, &kept));
    }
    if (!has_two_passes) {
        return KILN_OK;
    }
    struct kiln_pass last = last_pass(planner, partials);
    last.partials = buffer;
    last.results.index_offset = index_offset;
    return launch_pass(planner, &last, &last.kept);
}

kiln_status kiln_plan_passes(struct kiln_planner *planner, const struct kiln_reduction *reduction)
{
    struct partials partials = {.reduction = reduction};
    measure_slot(&partials);
    kiln_status status = list_pieces(planner, &partials, false);
    if (status == KILN_OK && reduction->fold > 1 &&
        reduction->space->axis[reduction->block_rank].extent % reduction->fold != 0) {
        status = list_pieces(planner, &partials, true);
    }
    if (status == KILN_OK) {
        status = launch_all(planner, &partials);
    }
    free(partials.pieces);
    return status;
}
