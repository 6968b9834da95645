// What engines build their shape rules and index spaces from.
#ifndef KILN_OP_SHAPE_H
#define KILN_OP_SHAPE_H

#include "op/call.h"

// The shape that the operands broadcast to, each without its last `kept_axes`. With a null list
// they are taken whole.
kiln_status kiln_broadcast_batches(const struct kiln_geometry *operands, size_t count,
                                   const int32_t *kept_axes, int32_t *rank, int64_t *shape);

// Makes the call's shape, and the output's, the one that operands `first` to `last` broadcast to.
kiln_status kiln_call_broadcast(struct kiln_call *call, size_t first, size_t last,
                                kiln_desc *output);

// Sets the call's `axes` from an option.
kiln_status kiln_call_set_axes(struct kiln_call *call, const struct kiln_list *axes,
                               bool may_repeat);

// The call's shape as an index space, with the strides of operands `first` to `last`.
struct kiln_space kiln_call_space(const struct kiln_call *call, int first, int last);

#endif
