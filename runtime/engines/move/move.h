// The move engine: reverse, permute and copy, which rearrange elements and compute nothing.
#ifndef KILN_ENGINES_MOVE_MOVE_H
#define KILN_ENGINES_MOVE_MOVE_H

#include "recipe/planner.h"

extern const struct kiln_strategy kiln_move_rows, kiln_move_transpose, kiln_move_tiles,
    kiln_move_dynamic;

// The row of the one option that reverse takes when its axes are a tensor.
enum { KILN_INNERMOST_FIRST_OPTION };

#endif
