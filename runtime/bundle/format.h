// The bundle's layout on disk. docs/format.md explains it.
#ifndef KILN_BUNDLE_FORMAT_H
#define KILN_BUNDLE_FORMAT_H

#include "base/file.h"
#include "bundle/catalog.h"

#define KILN_MAGIC "KILN\r\n\x1a\n"

enum {
    KILN_FORMAT_VERSION = 1,

    KILN_MAGIC_SIZE = 8,
    KILN_AT_VERSION = 8,
    KILN_AT_INDEX_SIZE = 12,
    KILN_AT_FILE_SIZE = 16,
    KILN_AT_INDEX_CHECKSUM = 24,
    KILN_AT_HEADER_CHECKSUM = 32,
    KILN_HEADER_SIZE = 40,

    KILN_MAX_INDEX_BYTES = 256 << 20,
    KILN_MAX_BLOB_BYTES = 256 << 20,
    KILN_MAX_TARGETS = 4096,
    KILN_MAX_KEYS = 16 * KILN_MAX_TARGETS,
};

// Parses an index and checks every record. The catalog's strings point into `index`. Returns
// KILN_BAD_BUNDLE with only the reason as the message. Free the catalog even after a failure.
kiln_status kiln_index_parse(struct kiln_bytes index, uint64_t blob_bytes,
                             struct kiln_catalog *catalog);

// Checks a blob's stored bytes and decompresses them. The caller frees content->data.
kiln_status kiln_blob_unpack(const struct kiln_blob *blob, const uint8_t *stored,
                             struct kiln_bytes *content);

#endif
