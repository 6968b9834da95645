// What engines plan with. A planner adds one call to a recipe, as launches of the best kernels that
// a bundle holds. It is a pure function of the call, the catalog and a few facts of the device.
#ifndef KILN_RECIPE_PLANNER_H
#define KILN_RECIPE_PLANNER_H

#include "base/processor.h"
#include "recipe/recipe.h"

enum { KILN_LOOKUPS = 256 };

// The answer to one search for a kernel. A model's layers repeat the same few.
struct kiln_lookup {
    const struct kiln_signature *signature;
    const struct kiln_strategy *strategy;
    int variant;
    const struct kiln_kernel *kernel;
};

struct kiln_planner {
    const struct kiln_call *call;
    const struct kiln_catalog *catalog;
    const struct kiln_target_list *targets;
    const atomic_uint *groups; // If set, each program's work-group size. 0 leaves it out.
    int64_t compute_units;
    struct kiln_processor processor;
    int64_t max_elements; // In one launch.
    bool lists_results;
    struct kiln_recipe *recipe;

    // Where each of the call's operands is: a buffer of the recipe, and its first element there.
    uint32_t buffers[KILN_MAX_OPERANDS];
    int64_t offsets[KILN_MAX_OPERANDS];

    size_t first_param;
    struct kiln_lookup *lookups;        // Null, or KILN_LOOKUPS that start as zeros.
    const struct kiln_kernel *stand_in; // If set, it is found for any kernel that the bundle lacks.
};

// Which kernels a strategy's row plans. A kernel's record says which of the two it was made for.
enum kiln_algorithm { KILN_FOR_ANY, KILN_FOR_CPU, KILN_FOR_GPU };

struct kiln_strategy {
    const char *name; // Such as "map.rows". Its row in templates/ has the same name.
    enum kiln_algorithm algorithm;
    uint32_t revision; // Raise it when the job's layout or the grid's meaning changes.
    size_t job_bytes;
    const char *needs; // What a fast strategy asks of a call, for traces.
    bool always;       // Every bundle that has the op holds it. It stays at revision 1.
    bool finishes;     // Its kernel belongs to the signature's `finish` family.

    // The kernel for the space, or null if the strategy does not fit or the bundle lacks it. With
    // no such function, the strategy fits any space.
    const struct kiln_kernel *(*choose)(const struct kiln_planner *planner,
                                        const struct kiln_strategy *strategy,
                                        const struct kiln_space *space);

    kiln_status (*plan)(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                        const struct kiln_space *space);
};

// Whether the targets hold the kernels that serve every call of the signature.
bool kiln_planner_serves(const struct kiln_planner *planner);

// Makes this the planner's call, and says whether it serves it.
bool kiln_planner_take(struct kiln_planner *planner, struct kiln_call *call);

// Makes the empty recipe that of the call alone. The planner must serve the call.
kiln_status kiln_plan_call(struct kiln_planner *planner);

// Adds the call to the recipe, once its operands have their buffers and offsets.
kiln_status kiln_plan_node(struct kiln_planner *planner, const char *label, const char *origin);

// Plans the space with the first of the op's strategies that fits.
kiln_status kiln_plan_best(struct kiln_planner *planner, const struct kiln_space *space);

// The call's kernel for a strategy and a variant, which is 0 for none. Null if the bundle lacks it.
const struct kiln_kernel *kiln_planner_kernel(const struct kiln_planner *planner,
                                              const struct kiln_strategy *strategy, int variant);

int64_t kiln_planner_group(const struct kiln_planner *planner, const struct kiln_kernel *kernel);

// A figure from the kernel's profile, which is above 0. engines/costs.c has those of older bundles.
int64_t kiln_cost_of(const struct kiln_kernel *kernel, enum kiln_cost cost);

// The work-groups that give each of `count` elements to a lane.
int64_t kiln_planner_groups_for(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, int64_t count);

// How many units one launch may take, if each has these elements and each element these
// multiply-adds. At least 1.
int64_t kiln_planner_most_units(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, int64_t elements,
                                double products);

// Whether the output is large enough that the kernel should write it past the caches.
bool kiln_planner_streams(const struct kiln_planner *planner, const struct kiln_kernel *kernel);

// Adds to the arithmetic that a trace shows for the call.
void kiln_planner_count_flops(const struct kiln_planner *planner, double flops);

// A launch on the call's first `operands` and its parameters. Fill in the operands, then add it.
struct kiln_launch kiln_planner_begin(const struct kiln_planner *planner,
                                      const struct kiln_kernel *kernel, int operands);

kiln_status kiln_planner_add(struct kiln_planner *planner, struct kiln_launch *launch,
                             int64_t groups, const void *job, size_t job_size);

// Adds the launch, as `groups` work-groups that take the struct `job`.
#define KILN_LAUNCH(planner, launch, groups, job)                                                  \
    ((void)sizeof(char[sizeof(job) <= KILN_MAX_JOB_BYTES ? 1 : -1]),                               \
     kiln_planner_add(planner, &(launch), groups, &(job), sizeof(job)))

#endif
