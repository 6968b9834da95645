// The pad engine: pad, which copies a tensor with a border, and fill_border, which writes one
// around it.
#ifndef KILN_ENGINES_PAD_PAD_H
#define KILN_ENGINES_PAD_PAD_H

#include "recipe/planner.h"

// The rows of both ops' options.
enum { KILN_PAD_BEFORE, KILN_PAD_AFTER, KILN_PAD_MODE, KILN_PAD_VALUE };

extern const struct kiln_strategy kiln_pad_rows, kiln_pad_short, kiln_pad_tiles, kiln_pad_general;

// The part of a padded space that holds the input, in the output's order.
struct kiln_space kiln_pad_data_of(const struct kiln_space *padded);

// Plans a space that leaves out the input's own indices along one axis. fill_border reads them
// from its output.
kiln_status kiln_pad_plan_slabs(struct kiln_planner *planner, const struct kiln_space *slabs,
                                int gap_axis);

#endif
