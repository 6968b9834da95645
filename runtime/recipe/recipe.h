// A recipe is what a plan runs: buffers, parameters, and the launches that use them. It names no
// OpenCL object, so it is made with no device. Start from zero.
#ifndef KILN_RECIPE_RECIPE_H
#define KILN_RECIPE_RECIPE_H

#include "op/call.h"
#include "shape/walk.h"

enum { KILN_MAX_LAUNCHES = 1 << 18, KILN_MAX_JOB_BYTES = 320, KILN_ARENA_ALIGNMENT = 128 };

enum kiln_buffer_role {
    KILN_BUFFER_OUTPUT,
    KILN_BUFFER_INPUT,
    KILN_BUFFER_CONSTANT,
    KILN_BUFFER_TEMPORARY,
    KILN_BUFFER_FAULT, // The queue's kiln_fault.
};

// The first buffers are the outputs' and then the inputs'. The caller gives a tensor for each.
struct kiln_buffer {
    enum kiln_buffer_role role;
    struct kiln_geometry geometry; // What the caller's tensor must match.
    bool uses_padding;             // Its padding must match too.
    bool may_be_output;            // An input that may be exactly the output's tensor.
    bool is_in_output;             // A cache, which is the start of its output.
    bool is_read;                  // By a launch.
    uint64_t offset;               // A temporary's, in the arena.
    uint32_t node;                 // A constant's, in its pipeline.
    uint32_t value; // An input's, in its pipeline, or that of an output which later segments take.
};

// One op of the recipe, for traces.
struct kiln_recipe_node {
    const char *label;
    const char *origin;
    const struct kiln_op_rules *rules;
    uint64_t read_bytes; // The least that the op must move.
    uint64_t written_bytes;
    double flops; // Of a product or an attention; else 0.
};

// Where a node leaves one of its results.
struct kiln_result_place {
    uint32_t node;
    uint32_t buffer;
    int64_t offset; // Of its first element.
    struct kiln_geometry geometry;
    kiln_type input_type; // The node's first.
};

struct kiln_launch {
    const struct kiln_kernel *kernel;
    uint32_t group;
    size_t grid[2]; // The global size.
    uint8_t job[KILN_MAX_JOB_BYTES];
    size_t job_size;
    int operand_count;
    uint32_t buffers[KILN_MAX_OPERANDS];
    kiln_operand operands[KILN_MAX_OPERANDS]; // A base counts from its buffer's first element.
    size_t first_param;
    size_t param_count;
    bool finishes; // It combines the partial results of earlier launches.
    // If set, it completes the job once the temporaries have their offsets.
    void (*after_packing)(struct kiln_launch *launch, const struct kiln_buffer *buffers);

    // For traces.
    uint32_t node;
    bool is_fallback;                   // No fast strategy took it.
    const struct kiln_strategy *lacked; // One that would have, had the bundle held it.
};

// What a runner does after a segment of a pipeline: it reads sizes, or runs a loop.
struct kiln_segment {
    uint32_t *reads; // Rows of sizes.
    size_t read_count;
    const struct kiln_node_record *loop;
};

static inline bool kiln_segment_is_last(const struct kiln_segment *segment)
{
    return segment->read_count == 0 && !segment->loop;
}

struct kiln_recipe {
    const char *name; // For messages.
    struct kiln_buffer *buffers;
    size_t buffer_count;
    size_t input_count;
    size_t output_count;
    struct kiln_param_value *params;
    size_t param_count;
    struct kiln_launch *launches;
    size_t launch_count;
    struct kiln_recipe_node *nodes;
    size_t node_count;
    struct kiln_result_place *results; // Only if its planner lists them.
    size_t result_count;
    const struct kiln_pipeline_record *pipeline; // Null for an op.
    int64_t *sizes;                              // The pipeline's, for any length or a segment.
    struct kiln_segment segment;
    bool has_constants;
    bool reports_faults;
    uint64_t arena_bytes; // Of the one allocation that holds the temporaries.
};

// Leaves the recipe empty.
void kiln_recipe_free(struct kiln_recipe *recipe);

kiln_status kiln_recipe_add_buffer(struct kiln_recipe *recipe, const struct kiln_buffer *buffer,
                                   uint32_t *number);

// kiln_recipe_pack gives it its offset.
kiln_status kiln_recipe_add_temporary(struct kiln_recipe *recipe, uint64_t bytes,
                                      int64_t element_size, uint32_t *number);

kiln_status kiln_recipe_add_param(struct kiln_recipe *recipe, const struct kiln_param_value *param);

kiln_status kiln_recipe_add_launch(struct kiln_recipe *recipe, const struct kiln_launch *launch);

// Refuses a job of that many launches if it is past the limit.
kiln_status kiln_check_launch_count(size_t count);

#endif
