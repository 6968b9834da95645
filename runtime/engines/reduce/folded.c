// reduce.columns for narrow rows, which it first lays side by side: it folds them.
#include "engines/reduce/columns_job.h"
#include "engines/reduce/reduce.h"

enum { WIDEST_FOLD = 4096, FEWEST_ROWS = 32 };

static bool is_dense_at(const struct kiln_space *space, int at, int64_t block)
{
    bool dense = true;
    for (int input = 1; input < space->operands; input++) {
        dense = dense && space->axis[at].stride[input] == block;
    }
    return dense;
}

// The folds worth trying for a block, best first: a good row that keeps cache lines aligned, one
// that keeps vectors aligned, and any that fills a vector.
static int64_t fold_for(int64_t block, int64_t lanes, int attempt)
{
    const int64_t alignment = attempt == 0 ? 8 * lanes : attempt == 1 ? lanes : 1;
    const int64_t least = alignment / kiln_gcd(alignment, block);
    return least * kiln_ceil_div(attempt < 2 ? KILN_GOOD_ROW * lanes : lanes, least * block);
}

// Its `fold` is 0 if none fits. The rows that a fold leaves over take a launch of their own.
static struct kiln_reduction find_fold(const struct kiln_planner *planner,
                                       const struct kiln_kernel *kernel,
                                       const struct kiln_space *space)
{
    const struct kiln_space kept = kiln_space_part(space, KILN_KEPT);
    const struct kiln_space reduced = kiln_space_part(space, KILN_REDUCED);
    if (kiln_max(kept.rank, reduced.rank) >= KILN_FAST_RANK ||
        (planner->call->record->gives_index &&
         (reduced.rank > 1 || kiln_space_count(&reduced) > INT32_MAX))) {
        return (struct kiln_reduction){0};
    }
    const int64_t budget = kiln_partial_budget(planner->call);
    const bool may_leave_rows =
        kernel->for_cpu ||
        kiln_space_count(space) > kiln_cost_of(kernel, KILN_COST_LAUNCH_ELEMENTS);
    const bool has_vectors = kiln_reduce_vector_kernel(planner, space) != NULL;
    const int64_t fewest_rows =
        kernel->for_cpu && has_vectors ? KILN_ROWS_PER_PARTIAL : FEWEST_ROWS;
    int64_t block = 1;
    int64_t deferred = 1; // The block's reduced elements, which are left to the last pass.
    for (int at = 0; at < space->rank && is_dense_at(space, at, block); at++) {
        const struct kiln_axis *axis = &space->axis[at];
        for (int attempt = 0; at > 0 && axis->role == KILN_REDUCED && attempt < 3; attempt++) {
            const int64_t fold = fold_for(block, kernel->lanes, attempt);
            const int64_t rows = kiln_space_count(&reduced) / deferred / fold;
            const bool narrow =
                fold == 1 || block * fold <= kiln_min(WIDEST_FOLD, planner->max_elements);
            if (narrow && (fold > 1 || deferred > 1) && axis->extent >= fold &&
                rows >= fewest_rows && (may_leave_rows || axis->extent % fold == 0) &&
                kiln_space_count(&kept) * deferred * (fold + (fold > 1)) <= budget) {
                return (struct kiln_reduction){kernel, &kiln_by_columns, space, .block_rank = at,
                                               .fold = fold};
            }
        }
        block *= axis->extent;
        deferred *= axis->role == KILN_REDUCED ? axis->extent : 1;
    }
    return (struct kiln_reduction){0};
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_kernel *vectors = kiln_reduce_vector_kernel(planner, space);
    if (kiln_space_count(space) == 0 ||
        (vectors && space->axis[0].extent >= KILN_GOOD_ROW * (int64_t)vectors->lanes)) {
        return NULL;
    }
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    return kernel && find_fold(planner, kernel, space).fold > 0 ? kernel : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const struct kiln_reduction reduction = find_fold(planner, kernel, space);
    return kiln_plan_passes(planner, &reduction);
}

const struct kiln_strategy kiln_reduce_folded = {
    .name = "reduce.columns",
    .revision = 1,
    .job_bytes = sizeof(kiln_columns_job),
    .choose = choose,
    .plan = plan,
};
