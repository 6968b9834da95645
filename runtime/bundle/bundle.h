#ifndef KILN_BUNDLE_BUNDLE_H
#define KILN_BUNDLE_BUNDLE_H

#include "base/object.h"
#include "bundle/format.h"

#include <kiln/bundle.h>

struct kiln_bundle {
    struct kiln_object object;
    char *name; // For messages.
    int file;   // -1 for a bundle in memory.
    const uint8_t *memory;
    uint64_t size;
    struct kiln_bytes index;
    struct kiln_catalog catalog;
};

// A blob as it is stored, not yet checked. The caller frees stored->data.
kiln_status kiln_bundle_read_stored(const kiln_bundle *bundle, const struct kiln_blob *blob,
                                    struct kiln_bytes *stored);

// A program's source or binary, checked and decompressed. The caller frees content->data.
kiln_status kiln_bundle_read_program(const kiln_bundle *bundle, const struct kiln_program *program,
                                     struct kiln_bytes *content);

// One piece of a constant, checked. The caller frees content->data.
kiln_status kiln_bundle_read_piece(const kiln_bundle *bundle, const struct kiln_piece *piece,
                                   struct kiln_bytes *content);

#endif
