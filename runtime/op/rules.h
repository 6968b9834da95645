// How an engine describes itself. Code outside runtime/engines/ reads these fields, and names no
// engine.
#ifndef KILN_OP_RULES_H
#define KILN_OP_RULES_H

#include "bundle/catalog.h"
#include "op/options.h"

struct kiln_call;
struct kiln_planner;
struct kiln_strategy;

// The options, the shape rule and the strategies that some ops of an engine share.
struct kiln_op_rules {
    const char *name;
    const char *help;    // What such an op does, as a sentence.
    const char *used_by; // The ops that follow them, for help, if `name` does not say.
    uint32_t number;     // An op's record stores it as its `engine`, so it never changes.

    // Where several rules have one name and number, the first that applies wins. Null always does.
    bool (*applies)(const struct kiln_op_record *op, size_t input_count);
    size_t extra_inputs; // Beyond those of the op's signature.

    const struct kiln_option *options; // Null, or a list that ends with a row that has no name.

    bool copies_bits;      // The output has the input's type and quantisation. Nothing is computed.
    bool allows_in_place;  // The output may be exactly one of the inputs.
    bool writes_padding;   // It writes the output's padding, not its elements.
    bool has_every_output; // Asking a manifest for an input type brings all of its output types.
    bool only_in_pipelines; // The generator makes its ops, and gives their options.
    const char *listed_by;  // The manifest function that takes these ops in its `ops`, if any.

    // Checks the operands and options together, and sets the output's rank and shape.
    kiln_status (*infer)(struct kiln_call *call, kiln_desc *output);

    // Adds the call's launches, mostly by handing index spaces to kiln_plan_best.
    kiln_status (*plan)(struct kiln_planner *planner);

    const struct kiln_strategy *const *strategies; // Best first, and ending with null.
};

struct kiln_engine {
    const char *name;
    const struct kiln_op_rules *rules;
    size_t rule_count;
};

#endif
