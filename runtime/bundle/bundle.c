#include "bundle/bundle.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Bytes are copied out before they are checked, so a file that changes later cannot slip past.
static kiln_status read_at(const kiln_bundle *bundle, uint64_t offset, void *bytes, size_t size)
{
    if (bundle->file >= 0) {
        return kiln_file_read_at(bundle->file, bundle->name, offset, bytes, size);
    }
    memcpy(bytes, bundle->memory + offset, size);
    return KILN_OK;
}

#define REFUSE(format, ...) KILN_FAIL(KILN_BAD_BUNDLE, "%s " format, bundle->name, __VA_ARGS__)

static kiln_status read_header(const kiln_bundle *bundle, uint8_t *header)
{
    const size_t present = (size_t)kiln_min((int64_t)bundle->size, KILN_HEADER_SIZE);
    if (present == 0) {
        return REFUSE("is %s", "empty");
    }
    KILN_TRY(read_at(bundle, 0, header, present));
    if (memcmp(header, KILN_MAGIC, (size_t)kiln_min((int64_t)present, KILN_MAGIC_SIZE)) != 0) {
        return REFUSE("is %s", present > 4 && memcmp(header, KILN_MAGIC, 4) == 0
                                   ? "damaged, as a copy in text mode would leave it"
                                   : "not a Kiln bundle");
    }
    if (present < KILN_HEADER_SIZE) {
        return REFUSE("is truncated: it has only %zu bytes", present);
    }
    if (kiln_checksum(header, KILN_AT_HEADER_CHECKSUM) !=
        kiln_load_le(header + KILN_AT_HEADER_CHECKSUM, 8)) {
        return REFUSE("is damaged: %s", "the header's checksum does not match");
    }
    const uint64_t version = kiln_load_le(header + KILN_AT_VERSION, 4);
    if (version != KILN_FORMAT_VERSION) {
        return REFUSE("has format version %" PRIu64
                      ", but this Kiln reads version %d; use a newer Kiln",
                      version, KILN_FORMAT_VERSION);
    }
    const uint64_t size = kiln_load_le(header + KILN_AT_FILE_SIZE, 8);
    if (size != bundle->size) {
        return REFUSE("is %s: it has %" PRIu64 " bytes, but should have %" PRIu64,
                      size > bundle->size ? "truncated" : "damaged", bundle->size, size);
    }
    return KILN_OK;
}

static kiln_status read_index(kiln_bundle *bundle)
{
    uint8_t header[KILN_HEADER_SIZE] = {0};
    KILN_TRY(read_header(bundle, header));
    const uint64_t size = kiln_load_le(header + KILN_AT_INDEX_SIZE, 4);
    if (size > bundle->size - KILN_HEADER_SIZE || size > KILN_MAX_INDEX_BYTES) {
        return REFUSE("is damaged: its index claims %" PRIu64 " bytes", size);
    }
    KILN_TRY(kiln_bytes_allocate(&bundle->index, (size_t)size));
    KILN_TRY(read_at(bundle, KILN_HEADER_SIZE, bundle->index.data, bundle->index.size));
    if (kiln_checksum(bundle->index.data, bundle->index.size) !=
        kiln_load_le(header + KILN_AT_INDEX_CHECKSUM, 8)) {
        return REFUSE("is damaged: %s", "the index's checksum does not match");
    }
    const kiln_status status =
        kiln_index_parse(bundle->index, bundle->size - KILN_HEADER_SIZE - size, &bundle->catalog);
    return status == KILN_BAD_BUNDLE ? REFUSE("is damaged: %s", kiln_last_error()) : status;
}

// Opens the file `name`, unless `memory` is given.
static kiln_status open_bundle(const char *name, const void *memory, size_t size,
                               kiln_bundle **result)
{
    kiln_bundle *bundle = kiln_object_new(KILN_KIND_BUNDLE, sizeof *bundle);
    if (!bundle) {
        return KILN_NO_MEMORY();
    }
    bundle->file = -1;
    bundle->memory = memory;
    bundle->size = size;
    bundle->name = strdup(name);
    kiln_status status = bundle->name ? KILN_OK : KILN_NO_MEMORY();
    if (status == KILN_OK && !memory) {
        status = kiln_file_open(name, &bundle->file, &bundle->size);
    }
    if (status == KILN_OK) {
        status = read_index(bundle);
    }
    if (status != KILN_OK) {
        kiln_bundle_destroy(bundle);
        return status;
    }
    *result = bundle;
    return KILN_OK;
}

kiln_status kiln_bundle_open(const char *path, kiln_bundle **bundle)
{
    KILN_BEGIN_CREATE(bundle);
    KILN_TRY(kiln_check_pointer(path, "the bundle's path"));
    return open_bundle(path, NULL, 0, bundle);
}

kiln_status kiln_bundle_open_memory(const void *bytes, size_t size, kiln_bundle **bundle)
{
    KILN_BEGIN_CREATE(bundle);
    KILN_TRY(kiln_check_pointer(bytes, "the bundle's memory"));
    return open_bundle("the bundle in memory", bytes, size, bundle);
}

kiln_status kiln_bundle_destroy(kiln_bundle *bundle)
{
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    if (kiln_release(bundle)) {
        if (bundle->file >= 0) {
            close(bundle->file);
        }
        kiln_catalog_free(&bundle->catalog);
        free(bundle->index.data);
        free(bundle->name);
        kiln_object_free(bundle);
    }
    return KILN_OK;
}

kiln_status kiln_bundle_read_stored(const kiln_bundle *bundle, const struct kiln_blob *blob,
                                    struct kiln_bytes *stored)
{
    KILN_TRY(kiln_bytes_allocate(stored, (size_t)blob->stored_size));
    const kiln_status status = read_at(bundle, KILN_HEADER_SIZE + bundle->index.size + blob->offset,
                                       stored->data, stored->size);
    if (status != KILN_OK) {
        free(stored->data);
        stored->data = NULL;
    }
    return status;
}

kiln_status kiln_bundle_read_program(const kiln_bundle *bundle, const struct kiln_program *program,
                                     struct kiln_bytes *content)
{
    const struct kiln_blob *blob = &bundle->catalog.blobs[program->blob];
    struct kiln_bytes stored;
    *content = (struct kiln_bytes){0};
    KILN_TRY(kiln_bundle_read_stored(bundle, blob, &stored));
    const kiln_status status = kiln_blob_unpack(blob, stored.data, content);
    free(stored.data);
    if (status == KILN_BAD_BUNDLE) {
        return REFUSE("has an unusable program, %s: %s", program->name, kiln_last_error());
    }
    return status;
}

// Weights hardly compress, so they are stored as they are.
kiln_status kiln_bundle_read_piece(const kiln_bundle *bundle, const struct kiln_piece *piece,
                                   struct kiln_bytes *content)
{
    const struct kiln_blob *blob = &bundle->catalog.blobs[piece->blob];
    *content = (struct kiln_bytes){0};
    if (blob->kind != KILN_BLOB_WEIGHTS || blob->codec != KILN_CODEC_NONE ||
        blob->size != blob->stored_size) {
        return REFUSE("has weights that %s", "are stored in a way that needs a newer Kiln");
    }
    KILN_TRY(kiln_bundle_read_stored(bundle, blob, content));
    if (kiln_checksum(content->data, content->size) == blob->checksum) {
        return KILN_OK;
    }
    free(content->data);
    *content = (struct kiln_bytes){0};
    return REFUSE("is damaged: %s", "the checksum of some weights does not match");
}
