// The engines, and the way from an op's name to its rules.
#ifndef KILN_ENGINES_TABLE_H
#define KILN_ENGINES_TABLE_H

#include "recipe/planner.h"

// Ends with null. meson.build, beside this file, lists them.
extern const struct kiln_engine *const kiln_engines[];

// Counts through the rules of all engines. Null past the last.
const struct kiln_op_rules *kiln_rules_at(size_t index);

// Null if the op is from a later release.
const struct kiln_op_rules *kiln_rules_of(const struct kiln_op_record *op, size_t input_count);

// The row that plans the kernel. Null if it is from a later release.
const struct kiln_strategy *kiln_strategy_of(const struct kiln_kernel *kernel);

// Whether all of the program's kernels are fast ones, so that every call still runs without it.
bool kiln_program_is_dispensable(const struct kiln_catalog *catalog, uint32_t program);

// Finds the call's op in the bundle, and checks the call against it.
kiln_status kiln_call_resolve(struct kiln_call *call, const kiln_bundle *bundle);

#endif
