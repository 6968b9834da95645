// What the tests know of each engine: its ops, how to draw calls of them, and how to judge the
// results.
#ifndef ENGINES_TESTS_H
#define ENGINES_TESTS_H

#include "support/aim.h"
#include "support/call.h"
#include "support/listing.h"

typedef struct engine_tests {
    const char *name;
    bool (*has_op)(const char *name);

    const aim *aims; // The first draws any shape, even an empty one.
    size_t aim_count;

    // Adds inputs, options and a dense output, for operands of about this shape.
    void (*draw)(call *self, const signature *types, const aim *target, kiln_desc shape);

    // The rank and shape of the output of an op that has inputs.
    kiln_desc (*output_shape)(const kiln_op *op, const kiln_desc *const *inputs,
                              size_t input_count);

    bool (*judge)(trial *self);
    bool works_in_place;
} engine_tests;

// One for each folder of tests/engines, and then null.
extern const engine_tests *const all_engines[];

// Null for an op that has no reference.
const engine_tests *engine_of(const char *op);

#endif
