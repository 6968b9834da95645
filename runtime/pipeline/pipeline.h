// One use of a pipeline. Nothing here needs a device.
//
// kiln_pipeline_infer finds each value's shape from the inputs'. kiln_pipeline_plan then gives each
// value a place in a buffer, and joins the nodes' launches into one recipe.
#ifndef KILN_PIPELINE_PIPELINE_H
#define KILN_PIPELINE_PIPELINE_H

#include "pipeline/views.h"
#include "recipe/planner.h"

// An input, or a node's result.
struct kiln_pipeline_value {
    struct kiln_view view; // Dense, until it has a place.
    uint32_t buffer;
    bool has_place;
    bool is_needed; // Otherwise only other segments or branches read it, and it may have no shape.
    bool is_held;   // An earlier segment has computed it.
    bool is_ready;  // It depends on no size that is unknown.
    bool is_kept;   // This segment computes it for later ones.
};

#define KILN_UNBOUND INT64_MIN

// How much of a call suits a pipeline. Each includes those before it.
enum kiln_fit {
    KILN_FITS_NOTHING,
    KILN_FITS_COUNT,
    KILN_FITS_TYPES,
    KILN_FITS_OPTIONS,
    KILN_FITS_SHAPES,
};

struct kiln_pipeline_call {
    const kiln_bundle *bundle;
    struct kiln_pipeline pipeline;
    const struct kiln_request *request;
    int64_t *sizes;
    bool *is_unknown; // Null, or for each size: it is yet to be read, or cannot be computed.
    int64_t *lists;   // The value of each item that is in an attribute's list of sizes.
    struct kiln_param_value *params;
    struct kiln_pipeline_value *values;
    struct kiln_segment segment;

    // After a failure.
    enum kiln_fit fit;
    uint32_t fitting_inputs;
    bool is_lacking; // The call may be right, but this pipeline is for other types or options.
    const struct kiln_node_record *failed;
    const struct kiln_port *clashing_input; // Its axis differs from an earlier one of that name.
    int32_t clashing_axis;
};

// Checks the request against the pipelines that have this one's name, and finds every shape. The
// request must outlive the call, which must be freed even after a failure.
kiln_status kiln_pipeline_infer(struct kiln_pipeline_call *call, const kiln_bundle *bundle,
                                const struct kiln_pipeline_record *first,
                                const struct kiln_request *request);

// The same for this pipeline alone. A failure's message has only the cause.
kiln_status kiln_pipeline_try(struct kiln_pipeline_call *call, const kiln_bundle *bundle,
                              const struct kiln_pipeline_record *record,
                              const struct kiln_request *request);

// False if the value is not above 0, or is too large or too small.
bool kiln_fraction_of(double value, int64_t terms[2]);

void kiln_pipeline_call_free(struct kiln_pipeline_call *call);

// Fills in a caller's array of descriptors.
kiln_status kiln_pipeline_give_outputs(const struct kiln_pipeline_call *call, kiln_desc *outputs,
                                       size_t output_count, size_t output_size);

kiln_status kiln_pipeline_check_outputs(const struct kiln_pipeline_call *call,
                                        const kiln_desc *const *outputs, size_t output_count);

// Makes the planner's empty recipe that of the pipeline. A call can be planned only once. With null
// `outputs` they are dense.
kiln_status kiln_pipeline_plan(struct kiln_pipeline_call *call, const kiln_desc *const *outputs,
                               size_t output_count, struct kiln_planner *planner);

// For a recipe that serves any length, once its named sizes have the true ones: makes the checks,
// and gives the kernels' parameters their values.
kiln_status kiln_pipeline_update_sizes(const struct kiln_pipeline *pipeline,
                                       struct kiln_recipe *recipe);

// Infers the request's outputs into `outputs` or, if it gives them, checks them.
kiln_status kiln_bundle_infer(const kiln_bundle *bundle, const struct kiln_pipeline_record *record,
                              const struct kiln_request *request, kiln_desc *outputs,
                              size_t output_size);

// Of the inputs or of the outputs.
kiln_status kiln_pipeline_check_count(const struct kiln_pipeline *pipeline,
                                      enum kiln_port_role role, size_t given);

// Gives each of the pipeline's parameters the op's value, or its default.
kiln_status kiln_pipeline_read_params(const struct kiln_pipeline *pipeline, const kiln_op *op,
                                      struct kiln_param_value *params);

// That of the loop or the read which follows the segment.
static inline const char *kiln_segment_label(const struct kiln_pipeline *pipeline,
                                             const struct kiln_segment *segment)
{
    return segment->loop ? segment->loop->label : pipeline->sizes[*segment->reads].name;
}

// The rest is for this folder.

// Finds the values that are needed and kept, and what follows them.
kiln_status kiln_pipeline_choose_segment(struct kiln_pipeline_call *call);

// From the values that are needed to all that they are computed from.
kiln_status kiln_pipeline_spread_need(struct kiln_pipeline_call *call);

kiln_desc kiln_pipeline_dense_output(const struct kiln_pipeline_call *call, size_t output);

kiln_status kiln_pipeline_bind_options(struct kiln_pipeline_call *call, const kiln_op *op);

kiln_status kiln_size_compute(uint32_t kind, int64_t left, int64_t right, int64_t *result);

// Binds the named sizes to the inputs and the op's attributes, and computes the other sizes.
kiln_status kiln_pipeline_find_sizes(struct kiln_pipeline_call *call, const kiln_op *op);

// Puts the pipeline, and a node if it is not null, before the last error, and the sizes after it.
kiln_status kiln_pipeline_blame(const struct kiln_pipeline_call *call,
                                const struct kiln_node_record *node, kiln_status status);

// A node's op, and what it points to.
struct kiln_node_op {
    kiln_op op;
    kiln_attr attrs[KILN_MAX_OPTIONS];
    kiln_param params[KILN_MAX_PARAMS];
};

kiln_status kiln_node_op(const struct kiln_pipeline_call *call, const struct kiln_node_record *node,
                         struct kiln_node_op *made);

// The node's further results, which follow it.
uint32_t kiln_node_extra_outputs(const struct kiln_pipeline_call *call,
                                 const struct kiln_node_record *node);

// Checks the call of a node's op, whose last inputs are its extra outputs. `output` may be null.
kiln_status kiln_node_call(const struct kiln_pipeline_call *call,
                           const struct kiln_node_record *node, const kiln_desc *output,
                           struct kiln_call *made);

struct kiln_node_view {
    const struct kiln_view_rules *rules;
    union kiln_option_value options[KILN_MAX_OPTIONS];
    uint32_t source; // The input that it shows, unless it joins them.
};

kiln_status kiln_node_view(const struct kiln_pipeline_call *call,
                           const struct kiln_node_record *node, struct kiln_node_view *made);

static inline struct kiln_pipeline_value *kiln_node_input(const struct kiln_pipeline_call *call,
                                                          const struct kiln_node_record *node,
                                                          uint32_t input)
{
    return &call->values[kiln_node_input_number(&call->pipeline, node, input)];
}

static inline struct kiln_pipeline_value *kiln_node_result(const struct kiln_pipeline_call *call,
                                                           const struct kiln_node_record *node)
{
    return &call->values[call->pipeline.port_count[KILN_PORT_INPUT] +
                         (node - call->pipeline.nodes)];
}

static inline bool kiln_is_at_hand(const struct kiln_pipeline_call *call, uint64_t value)
{
    return value < call->pipeline.port_count[KILN_PORT_INPUT] || call->values[value].is_held;
}

static inline bool kiln_node_is_needed(const struct kiln_pipeline_call *call,
                                       const struct kiln_node_record *node)
{
    return kiln_node_result(call, node)->is_needed && !kiln_node_result(call, node)->is_held;
}

// Its inputs, and then its extra outputs.
static inline struct kiln_pipeline_value *kiln_node_operand(const struct kiln_pipeline_call *call,
                                                            const struct kiln_node_record *node,
                                                            uint32_t at)
{
    return at < node->item_count ? kiln_node_input(call, node, at)
                                 : kiln_node_result(call, node + 1 + (at - node->item_count));
}

#endif
