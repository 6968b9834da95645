// softmax.strided: rows of any stride and length. Where they are long, and too few to fill the
// device, they are cut into chunks. Otherwise a CPU gives each row a lane, and a GPU a thread
// group.
#include "engines/softmax/softmax.h"
#include "engines/softmax/strided_job.h"
#include "shape/encode.h"

// A partial result has room for two doubles, and all of them stay within 1 MiB.
enum { PARTIAL_BYTES = 16, MOST_PARTIALS = (1 << 20) / PARTIAL_BYTES };

// So few are not worth a thread group, or a vector.
enum { FEW_ELEMENTS = 16 };

// What the launches of one box share.
struct passes {
    const struct kiln_kernel *kernel;
    struct kiln_launch launch;
    kiln_softmax_strided_job job;
};

static kiln_status add_launch(struct kiln_planner *planner, struct passes *passes,
                              kiln_thread_group thread_group, int64_t chunk)
{
    kiln_softmax_strided_job *job = &passes->job;
    job->thread_group = thread_group;
    job->chunk = (uint32_t)chunk;
    job->bands = (uint32_t)kiln_ceil_div(job->rows, thread_group.width);
    job->by_bands = kiln_divisor_of(job->bands);
    job->tasks = (uint32_t)(job->bands * kiln_ceil_div(job->length, chunk));
    const int64_t worthwhile = kiln_ceil_div((int64_t)job->rows * job->length,
                                             kiln_cost_of(passes->kernel, KILN_COST_TASK_ELEMENTS));
    const int64_t widest = kiln_max(job->tasks / KILN_SOFTMAX_ABREAST, planner->compute_units);
    const int64_t most =
        kiln_min(kiln_min(worthwhile, widest), planner->compute_units * passes->kernel->waves);
    return KILN_LAUNCH(planner, passes->launch,
                       passes->kernel->for_cpu ? kiln_min(job->tasks, most) : job->tasks, *job);
}

// How many rows lie among each other in an operand. If several do, it is best read across them.
static int64_t neighbours_in(const struct kiln_space *space, int operand)
{
    const int64_t along = kiln_abs(kiln_softmax_row(space)->stride[operand]);
    int axes = 0;
    while (axes < space->rank - 1 && kiln_abs(space->axis[axes].stride[operand]) <= along) {
        axes++;
    }
    return kiln_space_inner_count(space, axes);
}

// An output whose rows are long spans of their own leaves the input to choose their order.
static struct kiln_space in_order(const struct kiln_kernel *kernel, const struct kiln_space *space)
{
    const int64_t band = kiln_cost_of(kernel, KILN_COST_COALESCED_ITEMS);
    struct kiln_space ordered = *space;
    if (neighbours_in(space, 0) == 1 && kiln_softmax_row(space)->extent >= band) {
        ordered.rank--;
        kiln_space_sort(&ordered, 1);
        ordered.rank++;
    }
    return ordered;
}

static kiln_thread_group thread_group_for(const struct kiln_planner *planner,
                                          const struct kiln_kernel *kernel,
                                          const struct kiln_space *space, int operand)
{
    const int64_t group = kiln_planner_group(planner, kernel);
    const int64_t length = kiln_softmax_row(space)->extent;
    const int64_t neighbours = neighbours_in(space, operand);
    const int64_t band = kiln_cost_of(kernel, KILN_COST_COALESCED_ITEMS);
    if (neighbours == 1) {
        // A small thread group makes room for the rows that share the input's cache lines.
        const int64_t most = kiln_max(band, group / neighbours_in(space, 1)) * kernel->unroll;
        return kiln_thread_group_along(group, kernel->unroll, kiln_min(length, most));
    }
    // The widest band whose rows fit the registers, or else one that reads well.
    int64_t width = group / kiln_ceil_div(length, kernel->unroll);
    if (width < kiln_min(neighbours, band)) {
        width = kiln_min(neighbours / 2 < band ? neighbours : band, group);
    }
    return kiln_thread_group_of(group / width, width, true);
}

// A round is one load of each member's registers. This gives whole rounds, in as many chunks as
// fill the device and have room for their partial results.
static int64_t chunk_for(const struct kiln_planner *planner, const struct passes *passes,
                         kiln_thread_group thread_group)
{
    const int64_t most = kiln_max(MOST_PARTIALS / passes->job.rows - 1, 1);
    const int64_t round = (int64_t)thread_group.size * passes->kernel->unroll;
    const int64_t bands = kiln_ceil_div(passes->job.rows, thread_group.width);
    const int64_t cached = kiln_cost_of(passes->kernel, KILN_COST_CACHED_ELEMENTS);
    const int64_t wanted =
        passes->kernel->for_cpu
            ? kiln_ceil_div(bands * passes->job.length, cached)
            : kiln_max(planner->compute_units * passes->kernel->waves / bands, 1);
    return kiln_ceil_div(kiln_ceil_div(passes->job.length, round), kiln_min(wanted, most)) * round;
}

// The first launch only reads, so it has a thread group of its own, which suits the input.
static kiln_status plan_chunks(struct kiln_planner *planner, struct passes *passes,
                               kiln_thread_group readers, kiln_thread_group writers)
{
    kiln_softmax_strided_job *job = &passes->job;
    const int64_t chunk = chunk_for(planner, passes, readers);
    const int64_t chunks = kiln_ceil_div(job->length, chunk);
    job->slots = (uint32_t)chunks + 1;
    KILN_TRY(kiln_recipe_add_temporary(planner->recipe,
                                       (uint64_t)PARTIAL_BYTES * job->rows * job->slots,
                                       sizeof(double), &passes->launch.buffers[2]));
    job->writes_partials = true;
    KILN_TRY(add_launch(planner, passes, readers, chunk));
    job->read_count = job->first_written = (uint32_t)chunks;
    // Where each member would join many partial results, a launch of its own does it once.
    const int64_t most_joined = kiln_cost_of(passes->kernel, KILN_COST_MOST_JOINED);
    if (chunks > (passes->kernel->for_cpu ? 1 : (int64_t)writers.size) * most_joined) {
        const int64_t group = kiln_planner_group(planner, passes->kernel);
        KILN_TRY(
            add_launch(planner, passes, kiln_thread_group_along(group, 1, chunks), job->length));
        job->first_read = job->first_written;
        job->read_count = 1;
    }
    job->writes_partials = false;
    return add_launch(planner, passes, writers, chunk_for(planner, passes, writers));
}

static const struct kiln_kernel *choose(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = kiln_planner_kernel(planner, strategy, 0);
    if (!kernel || kiln_space_count(space) <= FEW_ELEMENTS) {
        return NULL;
    }
    // A member's stride from one of its elements to the next has 32 bits.
    const struct kiln_axis *row = kiln_softmax_row(space);
    const int64_t stride = kiln_max(kiln_abs(row->stride[0]), kiln_abs(row->stride[1]));
    const struct kiln_space ordered = in_order(kernel, space);
    const int64_t threads = kiln_max(thread_group_for(planner, kernel, &ordered, 0).size,
                                     thread_group_for(planner, kernel, &ordered, 1).size);
    return kernel->for_cpu || stride <= INT32_MAX / threads ? kernel : NULL;
}

// Lanes lie across rows, unless that would leave many lanes or cores idle.
static kiln_status plan_cpu(struct kiln_planner *planner, struct passes *passes,
                            const struct kiln_space *space)
{
    const int64_t lanes = passes->kernel->lanes;
    const int64_t length = passes->job.length;
    const int64_t cost = neighbours_in(space, 0) > 1 && neighbours_in(space, 1) > 1
                             ? kiln_cost_of(passes->kernel, KILN_COST_GATHER_COST)
                             : 1;
    if (cost * passes->job.rows < 2 * planner->compute_units * lanes &&
        length >= kiln_cost_of(passes->kernel, KILN_COST_LEAST_CHUNKED_ROW)) {
        const kiln_thread_group along = kiln_thread_group_of(lanes, 1, false);
        return plan_chunks(planner, passes, along, along);
    }
    return add_launch(planner, passes, kiln_thread_group_of(1, lanes, true), length);
}

static kiln_status plan_gpu(struct kiln_planner *planner, struct passes *passes,
                            const struct kiln_space *space)
{
    const struct kiln_kernel *kernel = passes->kernel;
    const kiln_thread_group thread_group = thread_group_for(planner, kernel, space, 0);
    const int64_t few =
        kiln_cost_of(kernel, KILN_COST_LAUNCH_ROUNDS) * thread_group.size * kernel->unroll;
    return passes->job.length <= kiln_max(few, chunk_for(planner, passes, thread_group))
               ? add_launch(planner, passes, thread_group, passes->job.length)
               : plan_chunks(planner, passes, thread_group_for(planner, kernel, space, 1),
                             thread_group);
}

static kiln_status plan(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *unordered)
{
    const struct kiln_space ordered = in_order(kernel, unordered);
    const struct kiln_space *space = &ordered;
    const int64_t length = kiln_softmax_row(space)->extent;
    struct passes passes = {.kernel = kernel,
                            .launch = kiln_planner_begin(planner, kernel, 2),
                            .job = {.levels = (uint32_t)space->rank - 2,
                                    .rows = (uint32_t)(kiln_space_count(space) / length),
                                    .length = (uint32_t)length,
                                    .inner_rows = (uint32_t)space->axis[0].extent}};
    kiln_softmax_encode(space, passes.job.period, passes.launch.operands);
    // The third buffer holds partial results. Without any, the output stands in for it.
    passes.launch.buffers[passes.launch.operand_count++] = passes.launch.buffers[0];
    return kernel->for_cpu ? plan_cpu(planner, &passes, space) : plan_gpu(planner, &passes, space);
}

const struct kiln_strategy kiln_softmax_strided = {
    .name = "softmax.strided",
    .needs = "more than a few elements",
    .revision = 1,
    .job_bytes = sizeof(kiln_softmax_strided_job),
    .choose = choose,
    .plan = plan,
};
