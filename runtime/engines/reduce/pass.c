// What the strategies of reductions share.
#include "engines/reduce/reduce.h"
#include "shape/encode.h"

#include <string.h>

// Whether to write partial results in the input's order, for the last pass to put in the output's.
static bool is_worth_reordering(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    const int64_t count = kiln_space_count(space);
    const int64_t length = kiln_final_results(planner->call).total;
    return (kernel->for_cpu || count > kiln_cost_of(kernel, KILN_COST_LAUNCH_ELEMENTS)) &&
           length >= kiln_cost_of(kernel, KILN_COST_LEAST_REORDERED) &&
           count / length <= kiln_partial_budget(planner->call);
}

const struct kiln_kernel *kiln_reduce_vector_kernel(const struct kiln_planner *planner,
                                                    const struct kiln_space *space)
{
    const struct kiln_axis *inner = &space->axis[0];
    const bool by_rows = inner->role == KILN_REDUCED;
    const struct kiln_kernel *kernel = by_rows ? kiln_planner_kernel(planner, &kiln_reduce_rows, 0)
                                       : inner->stride[1] == 0
                                           ? kiln_planner_kernel(planner, &kiln_reduce_broadcast, 1)
                                           : kiln_planner_kernel(planner, &kiln_reduce_columns, 0);
    bool fits = kernel && kiln_space_count(space) > 0 && inner->extent >= kernel->lanes &&
                (by_rows || inner->stride[0] == 1 || is_worth_reordering(planner, kernel, space)) &&
                kiln_space_part(space, KILN_KEPT).rank <= KILN_FAST_RANK &&
                kiln_space_part(space, KILN_REDUCED).rank <= KILN_FAST_RANK;
    bool has_vectors = false;
    for (int input = 1; input < space->operands; input++) {
        fits = fits && (inner->stride[input] == 0 || inner->stride[input] == 1);
        has_vectors = has_vectors || inner->stride[input] == 1;
    }
    return fits && has_vectors ? kernel : NULL;
}

kiln_results kiln_final_results(const struct kiln_call *call)
{
    kiln_results results = {.total = 1};
    for (int32_t axis = 0; axis < call->rank; axis++) {
        results.total *= call->axes >> axis & 1 ? call->shape[axis] : 1;
    }
    return results;
}

int64_t kiln_pass_chunk(const struct kiln_planner *planner, const struct kiln_pass *pass,
                        int64_t groups, int64_t max_splits, struct kiln_chunk_limits limits)
{
    const int64_t length = kiln_max(kiln_space_count(&pass->reduced), 1);
    const int64_t splits =
        kiln_min(planner->compute_units * pass->kernel->waves / groups, max_splits);
    const int64_t chunk = kiln_max(kiln_ceil_div(length, kiln_max(splits, 1)), limits.shortest);
    return kiln_min(
        kiln_min(kiln_ceil_div(chunk, limits.multiple) * limits.multiple, limits.longest), length);
}

// A kernel finds an index at its value's number in the arena, plus `index_offset`. That number
// counts values from the arena's start, and they may be smaller than indices.
static void rebase_indices(struct kiln_launch *launch, const struct kiln_buffer *buffers)
{
    const struct kiln_buffer *partials = &buffers[launch->buffers[launch->finishes ? 1 : 0]];
    const int64_t start = (int64_t)partials->offset;
    kiln_results results;
    memcpy(&results, launch->job, sizeof results);
    results.index_offset += start / 8 - start / partials->geometry.element_size;
    memcpy(launch->job, &results, sizeof results);
}

struct kiln_launch kiln_pass_begin(const struct kiln_planner *planner, const struct kiln_pass *pass,
                                   const struct kiln_space *kept, kiln_divisor *period)
{
    struct kiln_launch launch = kiln_planner_begin(planner, pass->kernel, kept->operands);
    // A walk of one element may share its slot with the other's last axis, which must win.
    const bool kept_last = kept->rank > pass->reduced.rank;
    kiln_space_encode(kept_last ? &pass->reduced : kept, kept_last, period, launch.operands);
    kiln_space_encode(kept_last ? kept : &pass->reduced, !kept_last, period, launch.operands);
    if (pass->writes_partials) {
        launch.buffers[0] = pass->partials;
        launch.operands[0].base += pass->output_base;
    } else if (pass->reads_partials) {
        launch.buffers[1] = pass->partials;
        // Only steps after the reduction take parameters.
        launch.param_count *= kiln_finish_takes_params(planner->call->record);
        launch.finishes = true;
    }
    if ((pass->writes_partials || pass->reads_partials) && planner->call->record->gives_index) {
        launch.after_packing = rebase_indices;
    }
    return launch;
}

uint32_t kiln_pass_output_type(const struct kiln_planner *planner, const struct kiln_pass *pass)
{
    return pass->writes_partials ? KILN_NO_TYPE : planner->call->operands[0].desc.type;
}

bool kiln_pass_streams(const struct kiln_planner *planner, const struct kiln_pass *pass,
                       const struct kiln_space *kept)
{
    return !pass->writes_partials && kiln_planner_streams(planner, pass->kernel) &&
           kiln_space_is_dense(kept, 0);
}
