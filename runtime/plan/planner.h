// Planners turn a call into launches of the best kernels that a bundle holds. They are pure
// functions of the call, the catalog and two figures of the device.
#ifndef KILN_PLAN_PLANNER_H
#define KILN_PLAN_PLANNER_H

#include "shape/space.h"

// In place of an operand's number.
enum { KILN_SCRATCH = KILN_MAX_OPERANDS };

struct kiln_launch {
    const struct kiln_kernel *kernel;
    uint32_t group;
    size_t grid[2]; // The global size.
    union {
        kiln_map_job map;
        kiln_box_job box;
        kiln_reduce_job reduce;
    } job;
    size_t job_size;
    int operand_count;
    int8_t tensors[KILN_MAX_OPERANDS];        // The call's operand behind each of the kernel's.
    kiln_operand operands[KILN_MAX_OPERANDS]; // Their bases count from the tensor's first element.
    bool finishes;                            // A second stage, which takes no parameters.
};

struct kiln_recipe {
    struct kiln_launch *launches;
    size_t count;
    size_t capacity;
    uint64_t scratch_bytes;
};

struct kiln_planner {
    const struct kiln_call *call;
    const struct kiln_catalog *catalog;
    uint32_t target;
    int64_t compute_units;
    int64_t max_elements; // In one launch.

    // If set, gives a program's work-group size in place of the catalog.
    uint32_t (*group_of)(const void *user, uint32_t program);
    const void *user;

    struct kiln_recipe recipe; // The result. The caller frees its launches, after a failure too.
};

// Returns KILN_MISSING_KERNEL, with no message, if the target lacks the call's general kernel.
kiln_status kiln_plan_call(struct kiln_planner *planner);

// The call's kernel for a strategy such as "rows" and a variant, 0 for none. Null if the bundle
// lacks it, or holds a revision that this release does not know.
const struct kiln_kernel *kiln_planner_kernel(const struct kiln_planner *planner,
                                              const char *strategy, int variant);

int64_t kiln_planner_group(const struct kiln_planner *planner, const struct kiln_kernel *kernel);

// Appends a launch of `groups` work-groups on the call's first `operands`, for the caller to fill.
kiln_status kiln_planner_add(struct kiln_planner *planner, const struct kiln_kernel *kernel,
                             int64_t groups, int operands, struct kiln_launch **launch);

// The work-groups that give each of `count` elements to a lane.
int64_t kiln_planner_groups_for(const struct kiln_planner *planner,
                                const struct kiln_kernel *kernel, int64_t count);

// Whether the output is large enough that the kernel should write it past the caches.
bool kiln_planner_streams(const struct kiln_planner *planner, const struct kiln_kernel *kernel);

// The engines.
kiln_status kiln_plan_map(struct kiln_planner *planner);
kiln_status kiln_plan_pad(struct kiln_planner *planner);
kiln_status kiln_plan_fill_border(struct kiln_planner *planner);
kiln_status kiln_plan_device_axes(struct kiln_planner *planner);
kiln_status kiln_plan_reduce(struct kiln_planner *planner);
kiln_status kiln_plan_softmax(struct kiln_planner *planner);

#endif
