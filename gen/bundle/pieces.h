// Pieces of constants stay in their files until a bundle is written, so that a command's memory
// does not grow with the weights.
#ifndef KILN_GEN_PIECES_H
#define KILN_GEN_PIECES_H

#include "bundle/rearrange.h"

struct piece_source {
    const char *path;
    uint64_t offset;                // Of the constant's elements in the file.
    struct arrangement arrangement; // Of rank 0 if they are taken as they lie.
    struct byte_range part;         // Of the constant.
};

// Keeps what it read last, since each piece of a transposed constant needs all of its source. Start
// from zero.
struct piece_reader {
    char *path;
    struct byte_range range;
    uint8_t *bytes;
    uint8_t *rearranged;
};

// The bytes belong to the reader, and last until its next call.
kiln_status piece_read(struct piece_reader *reader, const struct piece_source *source,
                       struct kiln_bytes *piece);

void piece_reader_free(struct piece_reader *reader);

#endif
