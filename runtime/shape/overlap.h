// Whether strided layouts share bytes. Both answers err only towards true, and only for layouts too
// tangled to settle quickly.
#ifndef KILN_SHAPE_OVERLAP_H
#define KILN_SHAPE_OVERLAP_H

#include "shape/geometry.h"

// An address is that of the layout's first element.
bool kiln_layouts_overlap(const struct kiln_geometry *a, int64_t a_address,
                          const struct kiln_geometry *b, int64_t b_address);

// Whether two of a layout's elements, or with `padding` its spare ones, may be at the same place.
bool kiln_overlaps_itself(const struct kiln_geometry *geometry, bool padding);

#endif
