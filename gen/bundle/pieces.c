#include "bundle/pieces.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kiln_status read_range(struct piece_reader *reader, const char *path,
                              struct byte_range range)
{
    if (reader->path && strcmp(reader->path, path) == 0 && reader->range.start == range.start &&
        reader->range.size == range.size) {
        return KILN_OK;
    }
    free(reader->path);
    reader->path = NULL;
    reader->bytes = allocated(realloc(reader->bytes, (size_t)range.size + 1));
    int file = -1;
    uint64_t file_size = 0;
    KILN_TRY(kiln_file_open(path, &file, &file_size));
    const kiln_status status =
        kiln_file_read_at(file, path, range.start, reader->bytes, (size_t)range.size);
    close(file);
    KILN_TRY(status);
    reader->path = allocated(strdup(path));
    reader->range = range;
    return KILN_OK;
}

kiln_status piece_read(struct piece_reader *reader, const struct piece_source *source,
                       struct kiln_bytes *piece)
{
    const bool is_rearranged = source->arrangement.rank > 0;
    struct byte_range range =
        is_rearranged ? source_range(&source->arrangement, source->part) : source->part;
    range.start += source->offset;
    KILN_TRY(read_range(reader, source->path, range));
    *piece = (struct kiln_bytes){reader->bytes, (size_t)source->part.size};
    if (is_rearranged) {
        reader->rearranged = allocated(realloc(reader->rearranged, piece->size + 1));
        rearrange(&source->arrangement, source->part, reader->bytes, reader->rearranged);
        piece->data = reader->rearranged;
    }
    return KILN_OK;
}

void piece_reader_free(struct piece_reader *reader)
{
    free(reader->path);
    free(reader->bytes);
    free(reader->rearranged);
    *reader = (struct piece_reader){0};
}
