// Runs and judges drawn calls, in a worker process. The context has one loaded bundle.
#ifndef KILN_GEN_CHECK_TRIAL_H
#define KILN_GEN_CHECK_TRIAL_H

#include "check/draw.h"

// Leaves out every fast kernel but this one, which may be null.
void offer_only(const kiln_context *context, const struct kiln_kernel *kernel);

// `is_withheld` is by program, or null.
void offer_all_but(const kiln_context *context, const bool *is_withheld);

// Runs a call that was drawn while only `kernel` was offered. A wrong output is a failure.
// `was_compared` is false if only its guards could be checked, as for a user's general kernel.
kiln_status try_call(kiln_context *context, const struct kiln_kernel *kernel,
                     const struct drawn *drawn, uint64_t *random, bool *was_compared);

// The call's speed, as a share of the driver's own copy of as many bytes.
kiln_status time_call(kiln_context *context, const struct drawn *drawn, double *share);

#endif
