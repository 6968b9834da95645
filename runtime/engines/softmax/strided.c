// softmax.strided: rows of any stride and length. A CPU gives each lane a row. A GPU gives each row
// a team, and cuts long rows into chunks where there are too few to fill it.
#include "engines/softmax/softmax.h"
#include "engines/softmax/strided_job.h"
#include "shape/encode.h"

// The fewest and the best number of neighbouring rows for a GPU to read across.
enum { NARROW_BAND = 8, WIDE_BAND = 32 };

// A round is one load of each member's registers. This few are quicker than a second launch.
enum { FEW_ROUNDS = 3 };

// A partial result has room for two doubles, and all of them stay within 1 MiB.
enum { PARTIAL_BYTES = 16, MOST_PARTIALS = (1 << 20) / PARTIAL_BYTES };

// Where each member would join more partial results than this, a launch of its own does it once.
enum { MOST_JOINED = 8 };

// So few are not worth a team, or a vector.
enum { FEW_ELEMENTS = 16 };

// A CPU's work-item needs this many elements to hide its start.
enum { LEAST_CPU_ELEMENTS = 1 << 13 };

// What the launches of one box share.
struct stages {
    const struct kiln_kernel *kernel;
    struct kiln_launch launch;
    kiln_softmax_strided_job job;
};

static kiln_status add_launch(struct kiln_planner *planner, struct stages *stages,
                              kiln_softmax_team team, int64_t chunks)
{
    kiln_softmax_strided_job *job = &stages->job;
    job->team = team;
    job->bands = (uint32_t)kiln_ceil_div(job->rows, team.width);
    job->by_bands = kiln_divisor_of(job->bands);
    job->tasks = (uint32_t)(job->bands * chunks);
    const int64_t worthwhile = kiln_ceil_div((int64_t)job->rows * job->length, LEAST_CPU_ELEMENTS);
    const int64_t most = kiln_min(worthwhile, planner->compute_units * stages->kernel->waves);
    return KILN_LAUNCH(planner, stages->launch,
                       stages->kernel->serial ? kiln_min(job->tasks, most) : job->tasks, *job);
}

static kiln_softmax_team team_for(int64_t group, int64_t unroll, const struct kiln_space *space)
{
    const struct kiln_axis *row = kiln_softmax_row(space);
    const struct kiln_axis *inner = &space->axis[0];
    if (inner->extent == 1 || kiln_abs(inner->stride[0]) > kiln_abs(row->stride[0])) {
        return kiln_softmax_team_along(group, unroll, row->extent);
    }
    // The widest band whose rows fit the registers, or else one that reads well.
    int64_t width = group / kiln_ceil_div(row->extent, unroll);
    if (width < kiln_min(inner->extent, NARROW_BAND)) {
        width = kiln_min(inner->extent / 2 < WIDE_BAND ? inner->extent : WIDE_BAND, group);
    }
    return kiln_softmax_team_of(group / width, width, true);
}

static kiln_status plan_chunks(struct kiln_planner *planner, struct stages *stages,
                               kiln_softmax_team team, int64_t chunks)
{
    kiln_softmax_strided_job *job = &stages->job;
    job->slots = (uint32_t)chunks + 1;
    KILN_TRY(kiln_recipe_add_temporary(planner->recipe,
                                       (uint64_t)PARTIAL_BYTES * job->rows * job->slots,
                                       sizeof(double), &stages->launch.buffers[2]));
    job->writes_partials = true;
    KILN_TRY(add_launch(planner, stages, team, chunks));
    job->read_count = job->first_written = (uint32_t)chunks;
    if (chunks > (int64_t)team.size * MOST_JOINED) {
        const int64_t group = kiln_planner_group(planner, stages->kernel);
        KILN_TRY(add_launch(planner, stages, kiln_softmax_team_along(group, 1, chunks), 1));
        job->first_read = job->first_written;
        job->read_count = 1;
    }
    job->writes_partials = false;
    return add_launch(planner, stages, team, chunks);
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel || kiln_space_count(space) <= FEW_ELEMENTS) {
        return NULL;
    }
    // A member's step from one of its elements to the next has 32 bits.
    const struct kiln_axis *row = kiln_softmax_row(space);
    const int64_t stride = kiln_max(kiln_abs(row->stride[0]), kiln_abs(row->stride[1]));
    const int64_t team = team_for(kiln_planner_group(planner, kernel), kernel->unroll, space).size;
    return kernel->serial || stride <= INT32_MAX / team ? kernel : NULL;
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space)
{
    const int64_t length = kiln_softmax_row(space)->extent;
    struct stages stages = {.kernel = kernel,
                            .launch = kiln_planner_begin(planner, kernel, 2),
                            .job = {.levels = (uint32_t)space->rank - 2,
                                    .rows = (uint32_t)(kiln_space_count(space) / length),
                                    .length = (uint32_t)length,
                                    .chunk = (uint32_t)length,
                                    .inner_rows = (uint32_t)space->axis[0].extent}};
    kiln_softmax_encode(space, stages.job.period, stages.launch.operands);
    if (kernel->serial) {
        return add_launch(planner, &stages, kiln_softmax_team_of(1, kernel->lanes, true), 1);
    }
    // The third buffer holds partial results. Without any, the output stands in for it.
    stages.launch.buffers[stages.launch.operand_count++] = stages.launch.buffers[0];
    const kiln_softmax_team team =
        team_for(kiln_planner_group(planner, kernel), kernel->unroll, space);
    const int64_t round = (int64_t)team.size * kernel->unroll;
    const int64_t rounds = kiln_ceil_div(length, round);
    const int64_t wanted = kiln_ceil_div(planner->compute_units * kernel->waves,
                                         kiln_ceil_div(stages.job.rows, team.width));
    const int64_t allowed = kiln_max(MOST_PARTIALS / stages.job.rows - 1, 1);
    const int64_t chunk_rounds = kiln_ceil_div(rounds, kiln_min(wanted, allowed));
    if (rounds <= kiln_max(FEW_ROUNDS, chunk_rounds)) {
        return add_launch(planner, &stages, team, 1);
    }
    stages.job.chunk = (uint32_t)(chunk_rounds * round);
    return plan_chunks(planner, &stages, team, kiln_ceil_div(rounds, chunk_rounds));
}

const struct kiln_strategy kiln_softmax_strided = {
    .name = "softmax.strided",
    .needs = "more than a few elements",
    .revision = 1,
    .job_bytes = sizeof(kiln_softmax_strided_job),
    .choose = choose,
    .plan = plan,
};
