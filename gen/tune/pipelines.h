// One timed and checked run of the user's pipelines, in a worker process.
#ifndef KILN_GEN_TUNE_PIPELINES_H
#define KILN_GEN_TUNE_PIPELINES_H

#include "check/probe_draw.h"
#include "support/memory.h"

// Sets `gbps` to the geometric mean of the steps of their probes. `busy` gets the strategies that
// take a notable share of some step, each with a space after it. A node that differs from the
// general kernels of `trusted` is a failure.
kiln_status time_pipelines(kiln_context *context, kiln_context *trusted,
                           const struct choices *choices, double *gbps, struct buffer *busy);

#endif
