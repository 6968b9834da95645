// The attention engine.
#ifndef KILN_ENGINES_ATTENTION_ATTENTION_H
#define KILN_ENGINES_ATTENTION_ATTENTION_H

#include "engines/attention/attention_job.h"
#include "engines/layer/result.h"

enum { KILN_CAUSAL };
enum { KILN_QUERY_INPUT = 1, KILN_KEY_INPUT, KILN_VALUE_INPUT };

// Heads that share their keys lie along y.
struct kiln_attention {
    struct kiln_result_space result; // It must be first, for kiln_attention_of.
    size_t own_inputs;
    int64_t keys;
    int64_t head_dim;
    bool appends; // The new keys are not in their cache yet.
};

extern const struct kiln_strategy kiln_attention_split, kiln_attention_rows, kiln_attention_join,
    kiln_attention_mma, kiln_attention_tiles, kiln_attention_registers, kiln_attention_blocks,
    kiln_attention_general, kiln_attention_append;

kiln_status kiln_cached_infer(struct kiln_call *call, kiln_desc *output);
kiln_status kiln_cached_plan(struct kiln_planner *planner);

// Adds the launches, by the first strategy that fits.
kiln_status kiln_attention_plan(struct kiln_planner *planner, const struct kiln_attention *it);

static inline const struct kiln_attention *kiln_attention_of(const struct kiln_space *batch)
{
    return (const struct kiln_attention *)batch;
}

kiln_attention_job kiln_attention_job_of(const struct kiln_call *call,
                                         const struct kiln_attention *it);

// Whether a strategy for a few queries will take it. Those can append one query's keys themselves.
bool kiln_attention_is_split(const struct kiln_planner *planner, const struct kiln_attention *it);

// The multiply-adds for each result, if each tile of that many columns computes the scores again.
int64_t kiln_attention_products(const struct kiln_attention *it, int64_t columns);

bool kiln_attention_suits_fast_kernels(const struct kiln_attention *it);

// The first variant whose tile holds a whole head, if the call suits a fast kernel.
const struct kiln_kernel *kiln_attention_kernel(const struct kiln_planner *planner,
                                                const struct kiln_strategy *strategy,
                                                const struct kiln_space *batch);

#endif
