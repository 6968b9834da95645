// A bounded cache of plans.
#ifndef KILN_PLAN_CACHE_H
#define KILN_PLAN_CACHE_H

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
    struct kiln_object object;
    kiln_context *context;
    struct kiln_cached_plan *newest;
    size_t count;
    size_t most;
    struct kiln_plan_key key; // Kept, so that a repeated request allocates nothing.
};

// As kiln_plan_cache_get. The requests of one cache must agree in their capacity, and in
// whether they are for any length.
kiln_status kiln_plan_cache_serve(kiln_plan_cache *cache, const struct kiln_request *request,
                                  kiln_plan **plan);

#endif
