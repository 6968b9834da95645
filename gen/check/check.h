// Runs every kernel and pipeline of a bundle on a device. The work is done in a child process, so a
// kernel that crashes or hangs fails alone.
#ifndef KILN_GEN_CHECK_CHECK_H
#define KILN_GEN_CHECK_CHECK_H

#include "bundle/builder.h"
#include "check/probe_draw.h"
#include "support/workers.h"

enum { USUAL_CHECK_CALLS = 32, SECONDS_FOR_A_PROBE = 600 };

enum verdict {
    VERDICT_PASSED,
    VERDICT_RAN, // A general kernel that has nothing to be compared with.
    VERDICT_UNREACHED,
    VERDICT_FAILED,
    VERDICT_COUNT,
};

struct finding {
    const struct kiln_kernel *kernel;
    enum verdict verdict;
    uint64_t private_bytes; // For each work-item. On a GPU it is scratch memory, which is slow.
    char *cause;            // Of a failure.
};

// Each text is null if there is nothing to say.
struct pipeline_finding {
    const struct kiln_pipeline_record *record;
    int runs;
    int first_attempt; // The probe of its first run.
    size_t compared;   // Results of its fast kernels.
    char *difference;  // The first of those that was wrong. That kernel's finding says so too.
    char *failure;     // A crash, or outputs that are not the stored ones.
    char *refusal;     // Of the first probe, if it took none.
    bool gave_answers;
    char *timed;       // The probe,
    double seconds[2]; // and the median time of each of its steps, or 0.
};

struct speed {
    const struct kiln_kernel *kernel;
    double share;    // Of the driver's copy: the median of five large calls. 0 if it was not timed.
    char call[1024]; // That median one.
};

// Fill the fields before the gap, and zero the rest.
struct check {
    kiln_bundle *bundle;     // check_free destroys it.
    const char *device_name; // As --device takes it, or null.
    const char *tag;
    int calls; // For each kernel.
    struct choices choices;
    bool withholds_failed; // Pipelines run without the fast kernels that have failed so far.
    bool times_pipelines;

    struct buffer bytes; // Of a bundle that is in no file.
    struct kiln_device device;
    struct finding *findings;
    size_t finding_count;
    size_t totals[VERDICT_COUNT];
    bool *is_withheld; // By program.
    struct pipeline_finding *pipelines;
    size_t pipeline_count;
    struct speed *speeds; // One for each strategy that is timed.
    size_t speed_count;
};

// Makes the builder's contents the check's bundle.
kiln_status check_load(struct check *check, struct builder *builder);

// Fails only if no kernel could be tried. A kernel's own failure is a finding.
kiln_status check_kernels(struct check *check);

// After check_kernels.
kiln_status check_pipelines(struct check *check);

enum verdict pipeline_verdict(const struct pipeline_finding *finding);

// Times each strategy that is like a copy, on the first of its kernels that ran cleanly.
kiln_status check_speeds(struct check *check);

void check_free(struct check *check);

// The rest is for this folder.

// In a worker. It is opened once, as an application would open it.
kiln_status check_open_context(const struct check *check, kiln_context **context);

// The last part of check_pipelines.
kiln_status check_models(struct check *check);

// One process uses the driver's own cache folder, since an application will.
struct work check_work(const char *activity, size_t count, void *user);

#endif
