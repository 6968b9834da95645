// Random calls.
#ifndef SUPPORT_DRAW_H
#define SUPPORT_DRAW_H

#include "support/aim.h"
#include "support/call.h"
#include "support/listing.h"

// A valid call of that signature. `self` may point into itself, so it is not returned.
void draw_call(call *self, const signature *types, const aim *target, int64_t most_elements);

// The shape with that type, and random quantisation if it needs any.
kiln_desc draw_typed(kiln_desc shape, kiln_type type);

// A value that the type can store.
kiln_scalar draw_constant(kiln_type type);

// The parts of draw_call. Each adds the inputs and options, and a dense output.
void draw_map(call *self, const signature *types, const aim *target, kiln_desc shape);
void draw_reduce(call *self, const signature *types, const aim *target, kiln_desc shape);
void draw_softmax(call *self, const signature *types, const aim *target, kiln_desc shape);
void draw_move(call *self, const signature *types, const aim *target, kiln_desc shape);
void draw_pad(call *self, const signature *types, const aim *target, kiln_desc shape);

// A shape that broadcasts to the given one.
kiln_desc draw_broadcast(kiln_desc shape);

unsigned draw_axis_mask(const aim *target, int32_t rank);

// Names the axes in a random order, some counted from the end.
void draw_axis_list(call *self, unsigned mask, int32_t rank);

#endif
