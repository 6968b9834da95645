// An operand in a tensor, with a host copy of every byte in and around it.
#ifndef SUPPORT_PLACED_H
#define SUPPORT_PLACED_H

#include "support/call.h"

// Worked out from the descriptor, without the library.
kiln_layout expected_layout(const kiln_desc *desc);

typedef struct placed {
    operand source;
    kiln_layout layout;
    kiln_tensor *tensor;
    kiln_tensor *parent;  // Of a view.
    unsigned char *host;  // Of an import.
    unsigned char *image; // What was put there: guard, storage, guard.
    size_t image_bytes;
    size_t storage_start;
} placed;

// With data, the other bytes are poison. Without, all are random. Where a stride is zero, `data`
// is changed to what the tensor holds.
placed place(const operand *source, array *data);

// Counts a border as part of the elements from now on.
void placed_widen(placed *self, const int64_t *before, const int64_t *after);

// Reads the elements, and tells whether every other byte is as it was.
array placed_read(const placed *self, bool *guards_intact);

bool placed_is_untouched(const placed *self);

void placed_destroy(placed *self);

#endif
