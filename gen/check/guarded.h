// An operand on the device, as a view in the middle of a larger buffer. The bytes around and
// between its elements are marked, so that a stray read spoils the result and a stray write shows.
#ifndef KILN_GEN_CHECK_GUARDED_H
#define KILN_GEN_CHECK_GUARDED_H

#include "check/elements.h"

struct guarded {
    struct element_format format;
    size_t element_size;
    size_t count;
    size_t *places;     // Each element's byte in the buffer, in row-major order.
    kiln_value *values; // As they were drawn.
    struct kiln_bytes image;
    kiln_tensor *whole;
    kiln_tensor *view;
};

struct filling {
    uint64_t *random;
    bool is_bits;
    bool takes_padding; // The padding counts as elements.
    bool is_marked;     // The elements hold the mark too, so that one that is not written shows.
    struct distribution distribution;
};

// Start from zero, and free it even after a failure.
kiln_status guarded_make(kiln_context *context, const struct kiln_geometry *geometry,
                         struct filling filling, struct guarded *operand);
void guarded_free(struct guarded *operand);

kiln_status guarded_upload(const struct guarded *operand, kiln_queue *queue);

// Reads the elements into `bits`, and fails if any other byte changed. With null, none may have.
kiln_status guarded_download(const struct guarded *operand, kiln_queue *queue, uint64_t *bits);

#endif
