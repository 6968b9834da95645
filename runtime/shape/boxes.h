// Cuts an index space into boxes that a launch can index, in row-major order:
//
//     struct kiln_boxes boxes = {.whole = &space, .limit = limit};
//     while (kiln_boxes_next(&boxes)) { ... boxes.box ... }
#ifndef KILN_SHAPE_BOXES_H
#define KILN_SHAPE_BOXES_H

#include "shape/space.h"

struct kiln_boxes {
    const struct kiln_space *whole;
    int64_t limit;       // The most elements in a box.
    bool narrow_offsets; // Each operand's offsets within a box must fit 32 bits too.

    struct kiln_space box;

    // The half that the box takes at each cut. A count under 2^64 needs fewer cuts than this.
    bool takes_second[64 + KILN_MAX_RANK + 1];
    int cuts;
    bool has_begun;
};

bool kiln_boxes_next(struct kiln_boxes *boxes);

#endif
