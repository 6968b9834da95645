// The job of every strategy of the attention engine. The result's rows are the queries.
// Each input's x and column slots hold the strides of its last two axes. Heads that share their
// keys may lie along y.
//
// cached_attention's new values lie one image after its new keys. If the keys are split, the output
// is partial results in the order [item][split][row], each its columns, its maximum and its sum.
#ifndef KILN_ENGINES_ATTENTION_ATTENTION_JOB_H
#define KILN_ENGINES_ATTENTION_ATTENTION_JOB_H

#include "engines/layer/result_job.h"

typedef struct {
    kiln_result result;
    int32_t keys;
    int32_t head_dim; // Of a query or a key.
    uint32_t is_causal;
    uint32_t appends; // The kernel rotates its one query, and extends the caches.
} kiln_attention_job;

#endif
