// Families of shapes. Each is aimed at a strategy, or at the edge between two.
#ifndef SUPPORT_AIM_H
#define SUPPORT_AIM_H

#include "reference/reference.h"

enum { ANY_RANK = -1, ANY_AXES = -1 };

// A plain aim's operands have one shape, and are dense more often than not.
// With PIXELS, the first input's outermost axis is the channels of interleaved pixels.
enum { PLAIN = 0, BROADCAST = 1, ANY_LAYOUT = 2, PIXELS = 4 };

typedef struct aim {
    int32_t rank;
    struct {
        int64_t least;
        int64_t most;
    } extents[KILN_MAX_RANK];
    int axes; // A mask of those to reduce or reverse, with the outermost in bit 0.
    unsigned traits;
} aim;

#define AXIS(k) (1 << (k))

extern const aim any_shape;

// Keeps to `most_elements` where the aim's least extents allow.
kiln_desc draw_shape(const aim *target, int64_t most_elements);

#endif
