// Draws awkward calls of a bundle's ops. It knows only what an engine's rules and reference say,
// so a new engine needs nothing here.
#ifndef KILN_GEN_CHECK_DRAW_H
#define KILN_GEN_CHECK_DRAW_H

#include "context/context.h"
#include "op/reference.h"

// It points into itself, so it must not be copied.
struct drawn {
    kiln_op op;
    kiln_attr attrs[KILN_MAX_OPTIONS];
    int64_t lists[KILN_MAX_OPTIONS][KILN_MAX_RANK];
    kiln_param params[KILN_MAX_PARAMS];
    kiln_desc descs[KILN_MAX_OPERANDS]; // The output, then the inputs.
    const kiln_desc *inputs[KILN_MAX_INPUTS];
    bool is_plain; // Its operands are dense.
    bool is_in_place;
    struct kiln_call call;
};

// The next number of a seeded sequence, from 0 to `count` - 1.
uint64_t random_below(uint64_t *state, uint64_t count);

const struct kiln_reference *reference_for(const struct kiln_op_rules *rules);

// Draws until a call launches the kernel, of those that the context has not left out. With
// `large_bytes`, its operands take about that much. False if no draw did.
bool draw_call(const kiln_context *context, const struct kiln_kernel *kernel, int64_t large_bytes,
               uint64_t *random, struct drawn *drawn);

// Such as "sum of f32 [3, 67] to f32 [3], axes [1]". The caller frees it.
char *format_call(const struct drawn *drawn);

#endif
