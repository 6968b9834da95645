// Runs a probe: a call of a pipeline whose inputs are made from a few numbers.
#ifndef KILN_PROBE_PROBE_H
#define KILN_PROBE_PROBE_H

#include "runner/runner.h"

struct kiln_probe {
    const struct kiln_loaded_bundle *loaded;
    const struct kiln_pipeline_record *pipeline;
    const struct kiln_probe_record *rows;
    size_t row_count;
};

// One run of a probe, with its inputs made. A pipeline that has state gets a second run, of one new
// position if it counts them.
struct kiln_probe_step {
    kiln_runner *runner;
    uint32_t number;
    kiln_input *inputs;
    kiln_desc *descs;
    size_t input_count;
    kiln_attr *sizes;
    size_t size_count;
    kiln_param *params;
    size_t param_count;
};

// It is called after each step has finished.
struct kiln_probe_reader {
    kiln_status (*read)(void *user, const struct kiln_probe_step *step);
    void *user;
};

// What a row of that role stands for.
kiln_desc kiln_probe_input(const struct kiln_probe_record *row);
kiln_attr kiln_probe_size(const struct kiln_probe_record *row);

// On a runner and a queue of its own.
kiln_status kiln_probe_run(kiln_context *context, const struct kiln_probe *probe,
                           struct kiln_probe_reader reader);

// Runs the step, again if need be, and waits for it.
kiln_status kiln_probe_step_run(const struct kiln_probe_step *step);

#endif
