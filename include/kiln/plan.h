// A plan is an op with its kernels chosen and loaded. It runs on any tensors of the descriptors
// that it was made for, and serves one thread at a time.
#ifndef KILN_PLAN_H
#define KILN_PLAN_H

#include <kiln/op.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_plan kiln_plan;

// Nothing that `op` or the descriptors point to is needed after the call.
KILN_API kiln_status kiln_plan_create(kiln_context *context, const kiln_op *op,
                                      const kiln_desc *const *inputs, size_t input_count,
                                      const kiln_desc *output, kiln_plan **plan);

KILN_API kiln_status kiln_plan_create_multi(kiln_context *context, const kiln_op *op,
                                            const kiln_desc *const *inputs, size_t input_count,
                                            const kiln_desc *const *outputs, size_t output_count,
                                            kiln_plan **plan);

// Sets a named parameter for later runs. Work that is already queued keeps the old value.
KILN_API kiln_status kiln_plan_set_param(kiln_plan *plan, const char *name, kiln_scalar value);

// Queues the work and returns. The tensors must have the plan's types, shapes, strides and
// quantisation. The output of an elementwise op, a softmax or a copy may be exactly one of its
// inputs; any other overlap with an output is refused.
KILN_API kiln_status kiln_plan_run(kiln_plan *plan, kiln_queue *queue, kiln_tensor *const *inputs,
                                   size_t input_count, kiln_tensor *output);

KILN_API kiln_status kiln_plan_run_multi(kiln_plan *plan, kiln_queue *queue,
                                         kiln_tensor *const *inputs, size_t input_count,
                                         kiln_tensor *const *outputs, size_t output_count);

// A queue keeps one allocation for the temporaries of its plans, which a plan's first run on it may
// have to grow. This grows it now, so that no run allocates. Creating a pipeline's plan does the
// same if the default queue is the context's only one.
KILN_API kiln_status kiln_plan_reserve(const kiln_plan *plan, kiln_queue *queue);

KILN_API kiln_status kiln_plan_destroy(kiln_plan *plan);

// What a plan does, for logs and tests. The strings live as long as the plan.
typedef struct kiln_plan_info {
    const char *kernel;        // That of the first launch. Empty if there is nothing to do.
    const char *strategy;      // As `kiln inspect` names it.
    const char *finish_kernel; // The second stage of a reduction or a split sum, or empty.
    uint64_t launches;
    uint64_t scratch_bytes;
} kiln_plan_info;

KILN_API kiln_status kiln_plan_get_info(const kiln_plan *plan, kiln_plan_info *info,
                                        size_t info_size);

KILN_API kiln_status kiln_plan_get_output(const kiln_plan *plan, size_t index, kiln_desc *desc,
                                          size_t desc_size);

// Keeps the plans of recent calls, as a runner does, for callers who make the outputs themselves.
// Past `max_plans`, the least recently used plan goes. It serves one thread at a time.
typedef struct kiln_plan_cache kiln_plan_cache;

KILN_API kiln_status kiln_plan_cache_create(kiln_context *context, size_t max_plans,
                                            kiln_plan_cache **cache);

// The plan for a call, with the op's parameters set. The cache owns it, and it lasts until the
// cache's next call. If `outputs` is null, they are dense, and kiln_plan_get_output describes them.
KILN_API kiln_status kiln_plan_cache_get(kiln_plan_cache *cache, const kiln_op *op,
                                         const kiln_desc *const *inputs, size_t input_count,
                                         const kiln_desc *const *outputs, size_t output_count,
                                         kiln_plan **plan);

// The same, but it makes no plan: `plan` is null if the cache has none for the call.
KILN_API kiln_status kiln_plan_cache_find(kiln_plan_cache *cache, const kiln_op *op,
                                          const kiln_desc *const *inputs, size_t input_count,
                                          const kiln_desc *const *outputs, size_t output_count,
                                          kiln_plan **plan);

KILN_API kiln_status kiln_plan_cache_destroy(kiln_plan_cache *cache);

#ifdef __cplusplus
}
#endif

#endif
