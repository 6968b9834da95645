// A small application, which sums an array and touches every kind of Kiln object on the way.
#ifndef FAULTS_APPLICATION_H
#define FAULTS_APPLICATION_H

#include <kiln/kiln.h>
#include <stdbool.h>

struct application {
    // The caller sets a path or bytes, and may allow baking.
    const char *path;
    const void *bytes;
    size_t size;
    const char *bake_folder;

    kiln_bundle *bundle;
    kiln_context *context;
    kiln_plan *plan;
    kiln_plan *pipeline;
    kiln_runner *runner;
    kiln_trace *trace;
    kiln_queue *queue;
    kiln_tensor *input;
    kiln_tensor *mirror;
    kiln_tensor *output;
    kiln_tensor *second_output;
    kiln_event *event;
    bool check_hid_a_fault; // A call of the driver failed in the check of answers, which passed.
    bool is_right;          // The sums were read, and have the right values.
};

// Opens the bundle, unless an earlier run that failed got as far as a context, and reads the sum.
kiln_status application_run(struct application *it);

// Destroys whatever was made.
void application_end(struct application *it);

#endif
