// Random calls.
#ifndef SUPPORT_DRAW_H
#define SUPPORT_DRAW_H

#include "engines/tests.h"

// A valid call of that signature. `self` may point into itself, so it is not returned.
void draw_call(call *self, const signature *types, const aim *target, int64_t most_elements);

// The shape with that type, and random quantisation if it needs any.
kiln_desc draw_typed(kiln_desc shape, kiln_type type);

// A value that the type can store.
kiln_scalar draw_constant(kiln_type type);

kiln_type draw_type_like(kiln_type listed);

// For an op that has a formula: some of its parameters, and its output.
void draw_params(call *self, const signature *types);
void draw_output(call *self, kiln_type type);

// A shape that broadcasts to the given one.
kiln_desc draw_broadcast(kiln_desc shape);

unsigned draw_axis_mask(const aim *target, int32_t rank);

// One bit of the mask, or 0 if it has none.
unsigned one_axis_of(unsigned mask);

// Names the axes in a random order, some counted from the end.
void draw_axis_list(call *self, unsigned mask, int32_t rank);

#endif
