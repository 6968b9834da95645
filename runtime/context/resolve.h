// Chooses which of a context's bundles serves a call.
#ifndef KILN_CONTEXT_RESOLVE_H
#define KILN_CONTEXT_RESOLVE_H

#include "context/context.h"
#include "pipeline/pipeline.h"

// Checks the call against the first loaded bundle that has kernels for it on this device.
kiln_status kiln_context_resolve(const kiln_context *context, struct kiln_call *call,
                                 const struct kiln_loaded_bundle **loaded);

// The pipeline that a call means, from the bundles after `*loaded`, or from all if that is null.
// Null if there is none, or if an op of that name comes first.
const struct kiln_pipeline_record *
kiln_context_next_pipeline(const kiln_context *context, const char *name, size_t input_count,
                           const struct kiln_loaded_bundle **loaded);

// The op that a call of this name and number of inputs most likely means, or null.
const struct kiln_op_record *kiln_context_find_op(const kiln_context *context, const char *name,
                                                  size_t input_count);

// A planner for the call on this loaded bundle. It has no recipe yet.
struct kiln_planner kiln_loaded_planner(const kiln_context *context,
                                        const struct kiln_loaded_bundle *loaded,
                                        const struct kiln_call *call);

#endif
