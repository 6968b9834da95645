// Chooses a box that is contiguous enough in both the output and one input, whose axes lie in
// memory in different orders.
#ifndef KILN_ENGINES_MAP_TILING_H
#define KILN_ENGINES_MAP_TILING_H

#include "shape/space.h"

enum kiln_tile_order { KILN_WRITING, KILN_READING };

struct kiln_tiling {
    const struct kiln_space *space; // In the output's order.
    int order[2][KILN_MAX_RANK];    // Its axes for writing and for reading, innermost first.
    int64_t side[KILN_MAX_RANK];
};

// A tile of at most `capacity` elements, whose spans are about `bias` times as long for writing as
// for reading.
struct kiln_tiling kiln_tiling_of(const struct kiln_space *space, int input, int64_t capacity,
                                  int64_t bias);

// How many of the output's first `elements` are neighbours in the input too.
int64_t kiln_input_span(const struct kiln_space *space, int input, int64_t elements);

#endif
