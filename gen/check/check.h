// Runs every kernel of a bundle on a device. The work is done in a child process, so a kernel that
// crashes or hangs fails alone.
#ifndef KILN_GEN_CHECK_CHECK_H
#define KILN_GEN_CHECK_CHECK_H

#include "bundle/bundle.h"
#include "driver/device.h"

enum { USUAL_CHECK_CALLS = 32 };

enum verdict {
    VERDICT_PASSED,
    VERDICT_RAN, // A user's general kernel, which has nothing to be compared with.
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

struct speed {
    const struct kiln_kernel *kernel;
    double share;    // Of the driver's copy: the median of five large calls. 0 if it was not timed.
    char call[1024]; // That median one.
};

// Fill the first four fields, and zero the rest.
struct check {
    kiln_bundle *bundle;
    const char *device_name; // As --device takes it, or null.
    const char *tag;
    int calls; // For each kernel.

    struct kiln_device device;
    struct finding *findings;
    size_t finding_count;
    size_t totals[VERDICT_COUNT];
    struct speed *speeds; // One for each strategy that is timed.
    size_t speed_count;
};

// Fails only if no kernel could be tried. A kernel's own failure is a finding.
kiln_status check_kernels(struct check *check);

// Times each strategy that is like a copy, on the first of its kernels that ran cleanly.
kiln_status check_speeds(struct check *check);

void check_free(struct check *check);

#endif
