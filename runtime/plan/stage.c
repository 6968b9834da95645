#include "plan/stage.h"

// Neighbouring work-items read at least this many neighbouring vectors where they can.
enum { WIDE_ENOUGH = 32, NARROWEST = 8 };

// A serial work-item should have about this many elements, to hide the cost of starting it.
enum { SERIAL_ELEMENTS = 1 << 15 };

static int64_t wanted_groups(const struct kiln_planner *planner, const struct kiln_kernel *kernel)
{
    return planner->compute_units * kernel->waves;
}

static int64_t slots_of(const struct kiln_stage *stage, const struct kiln_space *kept)
{
    return kiln_ceil_div(kept->axis[0].extent, stage->kernel->lanes);
}

static int64_t vectors_of(const struct kiln_stage *stage, const struct kiln_space *kept)
{
    return kiln_space_count(kept) / kept->axis[0].extent * slots_of(stage, kept);
}

// The vectors of outputs that one work-group of the columns strategy holds.
static int64_t column_tile(const struct kiln_planner *planner, const struct kiln_stage *stage)
{
    const struct kiln_kernel *kernel = stage->kernel;
    if (!kernel->serial) {
        return kiln_planner_group(planner, kernel) / stage->team;
    }
    const int64_t slots = slots_of(stage, &stage->kept);
    const int64_t most = kiln_max(kernel->tile, 1);
    const int64_t rows = kiln_max(
        SERIAL_ELEMENTS / 8 / (kiln_space_count(&stage->reduced) * slots * kernel->lanes), 1);
    return slots >= most ? kiln_ceil_div(slots, kiln_ceil_div(slots, most))
                         : slots * kiln_min(rows, most / slots);
}

static int64_t groups_per_split(const struct kiln_planner *planner, const struct kiln_stage *stage)
{
    if (stage->by_columns) {
        return kiln_ceil_div(vectors_of(stage, &stage->kept), column_tile(planner, stage));
    }
    return kiln_ceil_div(kiln_space_count(&stage->kept) * stage->team,
                         kiln_planner_group(planner, stage->kernel));
}

// The loads that a team waits for in turn on one row, times its size. Those after the last whole
// round are not in flight together.
static int64_t row_cost(const struct kiln_kernel *kernel, int64_t row, int64_t team)
{
    const int64_t loads = kiln_ceil_div(row, team * kernel->lanes);
    return team * (loads / kernel->unroll + loads % kernel->unroll);
}

static bool wants_larger_team(const struct kiln_planner *planner, const struct kiln_stage *stage,
                              int64_t max_splits)
{
    const struct kiln_kernel *kernel = stage->kernel;
    const int64_t step = 2 * stage->team * kernel->unroll;
    const int64_t groups = groups_per_split(planner, stage);
    const int64_t wanted = wanted_groups(planner, kernel);
    const struct kiln_axis *row = &stage->reduced.axis[0];
    if (stage->by_columns) {
        const int64_t width = column_tile(planner, stage);
        const bool idle = width >= 2 * vectors_of(stage, &stage->kept);
        const bool starved = width > WIDE_ENOUGH
                                 ? groups < 2 * wanted
                                 : width > NARROWEST && groups * max_splits < wanted;
        return step <= kiln_space_count(&stage->reduced) && (idle || starved);
    }
    if (kernel->lanes > 1) {
        // Past a wide read, a larger team only adds barriers, unless its row is long or work is
        // short.
        const int64_t rounds = row->extent / (step * kernel->lanes);
        const bool wasteful =
            stage->team >= NARROWEST && 2 * row_cost(kernel, row->extent, 2 * stage->team) >
                                            3 * row_cost(kernel, row->extent, stage->team);
        return rounds >= 1 &&
               (groups < 2 * wanted || (!wasteful && (stage->team < WIDE_ENOUGH || rounds >= 2)));
    }
    const bool contiguous = kiln_abs(row->stride[1]) < kiln_abs(stage->kept.axis[0].stride[1]);
    return step <= 2 * kiln_space_count(&stage->reduced) &&
           ((contiguous && 2 * stage->team <= kiln_min(row->extent, WIDE_ENOUGH)) ||
            groups * max_splits < wanted / 2 || kiln_space_count(&stage->kept) < WIDE_ENOUGH);
}

void kiln_stage_deal(const struct kiln_planner *planner, struct kiln_stage *stage,
                     int64_t max_splits)
{
    const struct kiln_kernel *kernel = stage->kernel;
    const int64_t length = kiln_max(kiln_space_count(&stage->reduced), 1);
    stage->team = 1;
    while (stage->team < kiln_planner_group(planner, kernel) &&
           wants_larger_team(planner, stage, max_splits)) {
        stage->team *= 2;
    }
    const int64_t abreast = stage->team * (stage->by_columns ? 1 : kernel->lanes);
    const int64_t step = abreast * kernel->unroll;
    const int64_t per_step = stage->by_columns ? column_tile(planner, stage) * kernel->lanes : 1;
    const int64_t shortest = kernel->serial ? kiln_max(SERIAL_ELEMENTS / per_step, step) : 4 * step;
    // A team of the columns strategy adds its members' sums in the lanes' own type.
    const int64_t longest = stage->by_columns ? KILN_LANE_ELEMENTS : KILN_LANE_ELEMENTS * abreast;
    const int64_t splits =
        kiln_min(wanted_groups(planner, kernel) / groups_per_split(planner, stage), max_splits);
    const int64_t chunk = kiln_max(kiln_ceil_div(length, kiln_max(splits, 1)), shortest);
    stage->chunk = stage->finishes
                       ? length
                       : kiln_min(kiln_min(kiln_ceil_div(chunk, step) * step, longest), length);
    stage->splits = kiln_ceil_div(length, stage->chunk);
}

void kiln_stage_encode(const struct kiln_planner *planner, const struct kiln_space *kept,
                       const struct kiln_space *reduced, struct kiln_launch *launch)
{
    const struct kiln_call *call = planner->call;
    kiln_reduce_job *job = &launch->job.reduce;
    launch->job_size = sizeof *job;
    // A walk of one element may share its slot with the other's last axis, which must win.
    const bool kept_last = kept->rank > reduced->rank;
    kiln_space_encode(kept_last ? reduced : kept, kept_last, job->period, launch->operands);
    kiln_space_encode(kept_last ? kept : reduced, !kept_last, job->period, launch->operands);
    job->kept_levels = (uint32_t)kept->rank - 1;
    job->reduced_levels = (uint32_t)reduced->rank - 1;
    job->outputs = (uint32_t)kiln_space_count(kept);
    job->length = (uint32_t)kiln_space_count(reduced);
    job->inner = (uint32_t)reduced->axis[0].extent;
    job->by_row = kiln_divisor_of(job->inner);
    job->output_type = call->operands[0].desc.type;
    job->stream = kiln_planner_streams(planner, launch->kernel) && kiln_space_is_dense(kept, 0);
    job->total = 1;
    for (int32_t axis = 0; axis < call->rank; axis++) {
        job->total *= call->axes >> axis & 1 ? call->shape[axis] : 1;
    }
}

kiln_status kiln_stage_launch(struct kiln_planner *planner, const struct kiln_stage *stage,
                              const struct kiln_space *kept, struct kiln_launch **launch)
{
    const struct kiln_kernel *kernel = stage->kernel;
    const int64_t batch = stage->by_columns ? column_tile(planner, stage)
                          : kernel->serial  ? kiln_max(SERIAL_ELEMENTS / (stage->chunk + 16), 1)
                                            : kiln_planner_group(planner, kernel) / stage->team;
    const int64_t outputs =
        stage->by_columns ? kiln_ceil_div(vectors_of(stage, kept), batch) : kiln_space_count(kept);
    const int64_t tasks = outputs * stage->splits;
    KILN_TRY(kiln_planner_add(planner, kernel,
                              stage->by_columns ? tasks : kiln_ceil_div(tasks, batch),
                              kept->operands, launch));
    kiln_stage_encode(planner, kept, &stage->reduced, *launch);
    (*launch)->finishes = stage->finishes;

    kiln_reduce_job *job = &(*launch)->job.reduce;
    job->outputs = (uint32_t)outputs;
    job->by_outputs = kiln_divisor_of(outputs);
    job->tasks = (uint32_t)tasks;
    job->chunk = (uint32_t)stage->chunk;
    job->team_shift = (uint32_t)__builtin_ctzll((uint64_t)stage->team);
    job->batch = (uint32_t)batch;
    if (stage->by_columns) {
        job->inner = (uint32_t)kept->axis[0].extent;
        job->slots = (uint32_t)slots_of(stage, kept);
        job->by_row = kiln_divisor_of(job->slots);
        job->vectors = (uint32_t)vectors_of(stage, kept);
        job->fold = (uint32_t)stage->fold;
        job->stream = job->stream && job->inner % kernel->lanes == 0;
        job->lowest = kiln_space_lowest(kept, 1) + kiln_space_lowest(&stage->reduced, 1);
        job->highest = job->lowest + kiln_space_span(kept, 1) + kiln_space_span(&stage->reduced, 1);
    }
    return KILN_OK;
}
