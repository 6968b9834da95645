// A builder's blobs. Equal ones are kept once.
#include "bundle/builder.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

// Higher levels save a few percent more, and take longer than a cached build does.
enum { COMPRESSION_LEVEL = 9 };

static int compare_digests(const void *a, const void *b)
{
    const struct stored_blob *left = a;
    const struct stored_blob *right = b;
    return memcmp(&left->digest, &right->digest, sizeof left->digest);
}

static struct kiln_digest digest_of(const struct kiln_blob *blob, const uint8_t *stored)
{
    struct kiln_digest digest = {{blob->kind, blob->codec}};
    kiln_digest_add(&digest, stored, (size_t)blob->stored_size);
    return digest;
}

// Copies what `given` points to, if the blob is new.
static uint32_t find_or_add(struct builder *builder, const struct kiln_blob *blob,
                            const struct stored_blob *given)
{
    struct stored_blob *const *known = tfind(given, &builder->blobs_by_digest, compare_digests);
    if (known) {
        return (*known)->index;
    }
    struct stored_blob *added = allocate_zeroed(1, sizeof *added);
    *added = *given;
    if (given->bytes) {
        const size_t size = (size_t)blob->stored_size;
        added->bytes = memcpy(allocate_zeroed(size + 1, 1), given->bytes, size);
    } else {
        added->source.path = allocated(strdup(given->source.path));
    }
    added->index = builder_add(builder, KILN_BLOBS, blob);
    builder->stored = grow_array(builder->stored, added->index, sizeof(struct stored_blob *));
    builder->stored[added->index] = added;
    allocated(tsearch(added, &builder->blobs_by_digest, compare_digests));
    return added->index;
}

uint32_t builder_add_blob(struct builder *builder, const struct kiln_blob *blob,
                          const uint8_t *stored)
{
    const struct stored_blob given = {.digest = digest_of(blob, stored),
                                      .bytes = (uint8_t *)stored};
    return find_or_add(builder, blob, &given);
}

uint32_t builder_refer_to_piece(struct builder *builder, const struct piece_source *source,
                                struct kiln_bytes bytes)
{
    const struct kiln_blob blob = plain_blob(KILN_BLOB_WEIGHTS, bytes);
    const struct stored_blob given = {.digest = digest_of(&blob, bytes.data), .source = *source};
    return find_or_add(builder, &blob, &given);
}

uint32_t builder_copy_blob(struct builder *builder, const struct builder *from, uint32_t blob)
{
    return find_or_add(builder, &from->catalog.blobs[blob], from->stored[blob]);
}

void builder_free_blobs(struct builder *builder)
{
    for (uint32_t at = 0; at < builder->catalog.count[KILN_BLOBS]; at++) {
        struct stored_blob *stored = builder->stored[at];
        tdelete(stored, &builder->blobs_by_digest, compare_digests);
        free(stored->bytes);
        free((char *)stored->source.path);
        free(stored);
    }
    free(builder->stored);
}

struct kiln_blob plain_blob(enum kiln_blob_kind kind, struct kiln_bytes bytes)
{
    return (struct kiln_blob){.kind = kind,
                              .stored_size = bytes.size,
                              .size = bytes.size,
                              .checksum = kiln_checksum(bytes.data, bytes.size)};
}

uint8_t *compress_blob(struct kiln_blob *blob, const uint8_t *plain)
{
    const size_t capacity = ZSTD_compressBound((size_t)blob->size);
    uint8_t *packed = allocate_zeroed(capacity, 1);
    const size_t size =
        ZSTD_compress(packed, capacity, plain, (size_t)blob->size, COMPRESSION_LEVEL);
    // With that capacity, only a lack of memory can fail it.
    allocated(ZSTD_isError(size) ? NULL : packed);
    blob->codec = KILN_CODEC_ZSTD;
    blob->stored_size = size;
    blob->checksum = kiln_checksum(packed, size);
    return packed;
}
