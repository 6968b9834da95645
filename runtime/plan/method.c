#include "plan/method.h"

// A row of at least this many vectors is read well, whatever its alignment.
enum { GOOD_ROW = 16, WIDEST_FOLD = 4096 };

static struct kiln_space reduction_space(const struct kiln_call *call)
{
    struct kiln_space space = kiln_space_of(call, 1, (int)call->input_count);
    const struct kiln_geometry *output = &call->operands[0];
    int32_t output_axis = 0;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        struct kiln_axis *own = &space.axis[call->rank - 1 - axis];
        own->role = call->axes >> axis & 1 ? KILN_REDUCED : KILN_KEPT;
        own->stride[0] = own->role == KILN_KEPT ? output->layout.strides[output_axis] : 0;
        output_axis += own->role == KILN_KEPT || call->op.flags & KILN_KEEP_DIMS;
    }
    // Follow the input's order in memory, unless that would change what an index means.
    const bool ordered = call->record->gives_index;
    for (int at = 0; at < space.rank && !ordered; at++) {
        if (space.axis[at].role == KILN_REDUCED && space.axis[at].stride[1] < 0) {
            kiln_space_flip(&space, at);
        }
    }
    if (call->input_count == 1 && !(ordered && call->op.flags & KILN_ALL_AXES)) {
        kiln_space_sort(&space, 1);
    }
    kiln_space_simplify(&space);
    return space;
}

// The kernel, if it can load vectors along the innermost axis.
static const struct kiln_kernel *vector_kernel(const struct kiln_planner *planner,
                                               const struct kiln_space *space)
{
    const struct kiln_axis *inner = &space->axis[0];
    const bool by_rows = inner->role == KILN_REDUCED;
    const struct kiln_kernel *kernel =
        kiln_planner_kernel(planner, by_rows ? "rows" : "columns", 0);
    bool fits = kernel && inner->extent >= kernel->lanes && inner->stride[1] == 1 &&
                (by_rows || inner->stride[0] == 1) &&
                kiln_space_part(space, KILN_KEPT).rank <= KILN_FAST_RANK &&
                kiln_space_part(space, KILN_REDUCED).rank <= KILN_FAST_RANK;
    for (int input = 2; input < space->operands; input++) {
        fits = fits && (inner->stride[input] == 0 || inner->stride[input] == 1);
    }
    return fits ? kernel : NULL;
}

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
    return least * kiln_ceil_div(attempt < 2 ? GOOD_ROW * lanes : lanes, least * block);
}

static bool try_fold(const struct kiln_planner *planner, int64_t budget, struct kiln_method *method)
{
    const struct kiln_space *space = &method->space;
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, "columns", 0);
    const struct kiln_space kept = kiln_space_part(space, KILN_KEPT);
    const struct kiln_space reduced = kiln_space_part(space, KILN_REDUCED);
    if (!kernel || kiln_max(kept.rank, reduced.rank) >= KILN_FAST_RANK ||
        (planner->call->record->gives_index &&
         (reduced.rank > 1 || kiln_space_count(&reduced) > INT32_MAX))) {
        return false;
    }
    int64_t block = 1;
    int64_t deferred = 1;
    for (int at = 0; at < space->rank && is_dense_at(space, at, block); at++) {
        const struct kiln_axis *axis = &space->axis[at];
        for (int attempt = 0; at > 0 && axis->role == KILN_REDUCED && attempt < 3; attempt++) {
            const int64_t fold = fold_for(block, kernel->lanes, attempt);
            const int64_t rows = kiln_space_count(&reduced) / deferred / fold;
            const bool narrow =
                fold == 1 || block * fold <= kiln_min(WIDEST_FOLD, planner->max_elements);
            if (narrow && (fold > 1 || deferred > 1) && axis->extent >= fold && rows >= 32 &&
                kiln_space_count(&kept) * deferred * (fold + (fold > 1)) <= budget) {
                *method = (struct kiln_method){*space, kernel, .by_columns = true, .block_rank = at,
                                               .fold = fold};
                return true;
            }
        }
        block *= axis->extent;
        deferred *= axis->role == KILN_REDUCED ? axis->extent : 1;
    }
    return false;
}

// Whether vectors along the innermost axis beat the short strategy, where both fit.
static bool vectors_beat_short(const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    const struct kiln_axis *inner = &space->axis[0];
    const int64_t lanes = kernel->lanes;
    if (kernel->serial) {
        const bool one_row = kiln_space_part(space, KILN_REDUCED).rank == 1;
        return inner->role == KILN_KEPT || inner->extent > (one_row ? 32 : 2) * lanes;
    }
    // Staged rows of a round length would all start in the same bank of local memory.
    return inner->extent % (inner->role == KILN_KEPT ? lanes : 2 * lanes) == 0 ||
           inner->extent >= lanes * 4 * GOOD_ROW;
}

struct kiln_method kiln_choose_method(const struct kiln_planner *planner, int64_t budget)
{
    struct kiln_method method = {.space = reduction_space(planner->call),
                                 .kernel = kiln_planner_kernel(planner, "general", 0)};
    if (kiln_space_count(&method.space) == 0) {
        return method;
    }
    const struct kiln_axis *inner = &method.space.axis[0];
    const struct kiln_kernel *vectors = vector_kernel(planner, &method.space);
    const bool good_rows = vectors && inner->extent >= GOOD_ROW * (int64_t)vectors->lanes;
    if (!good_rows && try_fold(planner, budget, &method)) {
        return method;
    }
    method.is_short = !(vectors && vectors_beat_short(vectors, &method.space)) &&
                      kiln_short_fits(planner, &method.space);
    if (vectors) {
        method.kernel = vectors;
        method.by_columns = inner->role == KILN_KEPT;
        method.block_rank = method.by_columns ? method.space.rank : 0;
    }
    return method;
}
