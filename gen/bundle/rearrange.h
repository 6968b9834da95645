// Packs a constant's elements in another order, at build time.
#ifndef KILN_GEN_REARRANGE_H
#define KILN_GEN_REARRANGE_H

#include "base/file.h"

#include <kiln/tensor.h>

// A row-major constant that takes its elements from a source, at `strides`. Its rows may be padded:
// what the last axis has beyond `row_elements` is 0.
struct arrangement {
    int32_t rank;
    int64_t shape[KILN_MAX_RANK];
    int64_t strides[KILN_MAX_RANK];
    int64_t row_elements;
    size_t element_size;
};

struct byte_range {
    uint64_t start;
    uint64_t size;
};

uint64_t arranged_size(const struct arrangement *arrangement);

// The bytes of the source that a part of the constant needs. That is all of them, unless the
// elements keep their order.
struct byte_range source_range(const struct arrangement *arrangement, struct byte_range part);

// Writes a part of the constant to `result`. `source` holds that part's source_range.
void rearrange(const struct arrangement *arrangement, struct byte_range part, const uint8_t *source,
               uint8_t *result);

#endif
