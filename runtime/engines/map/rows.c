// map.rows: any strides, in vectors along rows of any length.
#include "engines/map/map.h"
#include "engines/map/rows_job.h"
#include "shape/encode.h"

// A CPU lays short rows end to end, unless they are a few whole vectors already.
static bool buffers_rows(const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    const int64_t row = space->axis[0].extent;
    const int64_t lanes = kernel->lanes;
    return kernel->for_cpu && row <= KILN_MAX_BUFFERED_ROW &&
           (row % lanes != 0 || row <= 2 * lanes) && kiln_space_is_dense(space, 0);
}

// A gathered vector may cross many rows, but only one plane.
bool kiln_rows_suit(const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    return kernel &&
           (buffers_rows(kernel, space) || kiln_space_inner_count(space, 2) >= kernel->lanes);
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    return space->rank <= KILN_ROWS_RANK && kiln_rows_suit(kernel, space) ? kernel : NULL;
}

// An input's row may be one repeated value too, and in a move it may run backwards.
static bool loads_as_vectors(const struct kiln_call *call, int operand, int64_t stride)
{
    return stride == 1 ||
           (operand > 0 && (stride == 0 || (stride == -1 && call->rules->copies_bits)));
}

kiln_status kiln_rows_plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                           const struct kiln_space *space)
{
    const int64_t row = space->axis[0].extent;
    struct kiln_launch launch = kiln_planner_begin(planner, kernel, space->operands);
    kiln_rows_job job = {
        .scale = kiln_scale_of(planner->call),
        .walk = kiln_space_walk(space, launch.operands),
        .row_length = (uint32_t)row,
        .plane_size = (uint32_t)kiln_space_inner_count(space, 2),
        .cube_size = (uint32_t)kiln_space_inner_count(space, 3),
        .buffered = buffers_rows(kernel, space),
        .reciprocal = (uint32_t)kiln_ceil_div(1 << 16, kiln_min(row, kernel->lanes)),
        .stream = kiln_map_streams(planner, kernel, space),
    };
    for (int operand = 0; operand < space->operands; operand++) {
        job.lowest[operand] = (int32_t)kiln_space_lowest(space, operand);
        job.highest[operand] = job.lowest[operand] + (int32_t)kiln_space_span(space, operand);
        job.dense |= (uint32_t)kiln_space_is_dense(space, operand) << operand;
        job.gather |= !loads_as_vectors(planner->call, operand, space->axis[0].stride[operand]);
    }
    return KILN_LAUNCH(planner, launch, kiln_planner_groups_for(planner, kernel, job.walk.count),
                       job);
}

const struct kiln_strategy kiln_map_rows = {
    .name = "map.rows",
    .needs = "few axes that do not merge, and a whole vector in the two innermost",
    .revision = 1,
    .job_bytes = sizeof(kiln_rows_job),
    .choose = choose,
    .plan = kiln_rows_plan,
};
