// An op's parameters: named scalars that its kernels take, and that may change between runs.
#ifndef KILN_OP_PARAMS_H
#define KILN_OP_PARAMS_H

#include "bundle/catalog.h"

#include <kiln/op.h>

struct kiln_param_value {
    const char *name; // Null for one that the engine sets.
    kiln_type type;
    bool is_set;
    uint64_t bits;
    uint32_t drawn; // As its port's default says, until it is set.
    bool is_repeat; // It is a node's copy of one of a pipeline's parameters.
    const struct kiln_attribute_record *size; // The node's attribute, if a size gave it its value.
};

// Fills in a signature's parameters, with their defaults.
kiln_status kiln_params_of(const struct kiln_catalog *catalog,
                           const struct kiln_signature *signature, struct kiln_param_value *values);

kiln_status kiln_params_set(struct kiln_param_value *values, size_t count, kiln_param param);

// Gives the value to each parameter of its name.
void kiln_params_copy(struct kiln_param_value *values, size_t count,
                      const struct kiln_param_value *value);

// What tells one run's drawn parameters from another's.
struct kiln_draws {
    uint64_t entropy;
    uint64_t runs;
};

struct kiln_draws kiln_draws_make(const void *owner);

void kiln_params_draw(struct kiln_param_value *values, size_t count, struct kiln_draws draws);

#endif
