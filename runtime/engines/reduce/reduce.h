// The reduce engine. docs/internals.md has a picture of its tasks, thread groups and chunks.
#ifndef KILN_ENGINES_REDUCE_REDUCE_H
#define KILN_ENGINES_REDUCE_REDUCE_H

#include "engines/reduce/results_job.h"
#include "recipe/planner.h"

// The rows of its options.
enum { KILN_REDUCE_AXES, KILN_REDUCE_KEEP_DIMS, KILN_REDUCE_ALLOW_EMPTY };

// A row of at least this many vectors is read well, whatever its alignment.
enum { KILN_GOOD_ROW = 16 };

// The last pass takes single elements. On a CPU that costs as much as this many rows of vectors do.
enum { KILN_ROWS_PER_PARTIAL = 512 };

// The fewest neighbouring work-items of a GPU that should read neighbouring vectors.
enum { KILN_FEW_THREADS = 8 };

extern const struct kiln_strategy kiln_reduce_folded, kiln_reduce_short_cpu, kiln_reduce_short_gpu,
    kiln_reduce_rows, kiln_reduce_columns, kiln_reduce_broadcast, kiln_reduce_general,
    kiln_reduce_finish;

// The kernel that loads vectors along the innermost axis, if one can.
const struct kiln_kernel *kiln_reduce_vector_kernel(const struct kiln_planner *planner,
                                                    const struct kiln_space *space);

// One kernel's work on one box of the reduced axes.
struct kiln_pass {
    const struct kiln_kernel *kernel;
    const struct kiln_pass_method *method;
    struct kiln_space kept;
    struct kiln_space reduced;
    int64_t fold; // Reduced rows that lie side by side in the innermost kept axis, or 1.

    // Set by method->divide.
    int64_t threads; // Work-items that share a task.
    int64_t chunk;   // Reduced elements in a task.

    // Where it reads and writes.
    uint32_t partials; // The buffer of partial results, if it reads or writes them.
    bool reads_partials;
    bool writes_partials;
    int64_t output_base;
    kiln_results results;
};

// How a strategy divides a pass into tasks, and launches them.
struct kiln_pass_method {
    // Picks the thread group and the chunk that fill the device, in at most `max_splits` chunks
    // where it can.
    void (*divide)(const struct kiln_planner *planner, struct kiln_pass *pass, int64_t max_splits);

    kiln_status (*launch)(struct kiln_planner *planner, const struct kiln_pass *pass,
                          const struct kiln_space *kept_box);
};

extern const struct kiln_pass_method kiln_by_tasks, kiln_by_columns;

static inline int64_t kiln_pass_splits(const struct kiln_pass *pass)
{
    return kiln_ceil_div(kiln_max(kiln_space_count(&pass->reduced), 1), pass->chunk);
}

// What a method wants of a chunk, in reduced elements.
struct kiln_chunk_limits {
    int64_t multiple;
    int64_t shortest;
    int64_t longest;
};

// The chunk that gives the device enough work-groups, if one split of each output makes `groups`.
int64_t kiln_pass_chunk(const struct kiln_planner *planner, const struct kiln_pass *pass,
                        int64_t groups, int64_t max_splits, struct kiln_chunk_limits limits);

// A launch with the pass's buffers and both walks, for a method to complete.
struct kiln_launch kiln_pass_begin(const struct kiln_planner *planner, const struct kiln_pass *pass,
                                   const struct kiln_space *kept, kiln_divisor *period);

uint32_t kiln_pass_output_type(const struct kiln_planner *planner, const struct kiln_pass *pass);

bool kiln_pass_streams(const struct kiln_planner *planner, const struct kiln_pass *pass,
                       const struct kiln_space *kept);

// The results of a pass that writes the output.
kiln_results kiln_final_results(const struct kiln_call *call);

// What a strategy asks of kiln_plan_passes.
struct kiln_reduction {
    const struct kiln_kernel *kernel;
    const struct kiln_pass_method *method;
    const struct kiln_space *space;

    // The inner axes whose partial results lie in one span.
    int block_rank;

    // If not 0, the block is too narrow to read well alone, so the first pass keeps all of it and
    // this many indices of the reduced axis outside it.
    int64_t fold;

    // The first pass cannot write in the output's order, so there is always a second.
    bool reorders;
};

// Plans the first pass and, if that leaves partial results, the one that finishes them.
kiln_status kiln_plan_passes(struct kiln_planner *planner, const struct kiln_reduction *reduction);

// How many partial results the call may have.
int64_t kiln_partial_budget(const struct kiln_call *call);

#endif
