// What `kiln run` holds while it works.
#ifndef KILN_CLI_RUN_SESSION_H
#define KILN_CLI_RUN_SESSION_H

#include "cli/run_files.h"

#include <kiln/runner.h>

struct session {
    const struct arguments *arguments;
    struct request request;
    kiln_bundle *bundles[MAX_REPEATS];
    size_t bundle_count;
    kiln_context *context;
    struct input inputs[KILN_MAX_PORTS];
    size_t file_count;

    // Set by describe_operands.
    const kiln_desc *input_descs[KILN_MAX_PORTS];
    size_t input_count; // An op that takes no input may read a file all the same.
    kiln_desc outputs[KILN_MAX_PORTS];
    size_t output_count;
    const struct kiln_port *output_ports; // Null unless it runs a pipeline.
    bool keeps_elements;                  // The output starts as the first file.
    bool suits_runner; // It is a manifest's pipeline, with no other form to choose from.

    kiln_tensor *input_tensors[KILN_MAX_PORTS];
    kiln_tensor *output_tensors[KILN_MAX_PORTS];
    kiln_runner *runner; // It owns the outputs' tensors.
    kiln_plan *plan;
    kiln_trace *trace;
};

// Completes the request for the op or the pipeline that it names, and finds its outputs.
kiln_status describe_operands(struct session *session);

#endif
