// A bounded cache of one pipeline's plans.
#ifndef KILN_RUNNER_PLANS_H
#define KILN_RUNNER_PLANS_H

#include "plan/plan.h"

// All of a request that its plan depends on, as bytes.
struct kiln_plan_key {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool lacks_memory;
};

struct kiln_cached_plan {
    struct kiln_cached_plan *next; // It was used less recently.
    kiln_plan *plan;
    size_t key_size;
    uint8_t key[];
};

struct kiln_plan_cache {
    struct kiln_cached_plan *newest;
    size_t count;
    size_t most;
    struct kiln_plan_key key; // Kept, so that a repeated request allocates nothing.
};

// The plan for a request whose inputs are checked and whose outputs are left to be inferred, with
// the request's parameters set. It lasts until the next call.
kiln_status kiln_plan_cache_get(struct kiln_plan_cache *cache, kiln_context *context,
                                const struct kiln_request *request, kiln_plan **plan);

void kiln_plan_cache_free(struct kiln_plan_cache *cache);

#endif
