// One timed and checked run of a kernel, in a worker process.
#ifndef KILN_GEN_TRIAL_H
#define KILN_GEN_TRIAL_H

#include "bake/destination.h"
#include "op/options.h"

struct trial {
    char op[64];       // If it is empty, the user's pipelines run, and only `tag` counts.
    char strategy[32]; // The planner must choose it, or the trial says nothing about it.
    char tag[32];      // Of the binaries to try.
    kiln_desc inputs[KILN_MAX_INPUTS];
    size_t input_count;
    kiln_type output_type;
    struct trial_option {
        char name[32];
        int64_t items[KILN_MAX_RANK];
        size_t count;
    } options[KILN_MAX_OPTIONS];
    size_t option_count;
};

// The tag of the binaries whose general kernels give the right answer.
#define REFERENCE_TAG "reference"

kiln_status trial_open_context(const struct destination *destination, kiln_bundle *bundle,
                               const char *tag, kiln_context **context);

// Sets `gbps`, to 0 if the planner chose another strategy. A wrong output is a failure.
kiln_status trial_run(const struct destination *destination, kiln_bundle *bundle,
                      const struct trial *trial, double *gbps);

#endif
