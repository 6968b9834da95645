// mul's scale, which begins the job of every map. Other ops leave it zero.
#ifndef KILN_ENGINES_MAP_SCALE_JOB_H
#define KILN_ENGINES_MAP_SCALE_JOB_H

#include "shape/walk.h"

enum { KILN_SCALE_ONE, KILN_SCALE_SHIFT, KILN_SCALE_BY_255, KILN_SCALE_OTHER };

typedef struct {
    uint64_t wide_factor; // The bits of a double.
    float factor;
    uint32_t kind;
    uint32_t shift;
    uint32_t bias;          // Added before a shift or a division.
    uint32_t even_bias;     // 1 if a tie goes to the even neighbour.
    uint32_t negative_bias; // Added before shifting a negative product.
    uint32_t saturate;
    uint32_t unused;
} kiln_scale;

#endif
