// A bundle that is being put together. Its weights may stay in their files. Start from zero.
#ifndef KILN_GEN_BUILDER_H
#define KILN_GEN_BUILDER_H

#include "base/hash.h"
#include "bundle/bundle.h"
#include "bundle/pieces.h"
#include "support/memory.h"

struct stored_blob {
    struct kiln_digest digest;
    uint32_t index;
    uint8_t *bytes; // Null if they are still at the `source`.
    struct piece_source source;
};

struct builder {
    struct kiln_catalog catalog; // Owns its strings.
    struct stored_blob **stored; // For each blob.
    void *blobs_by_digest;       // A tree of the same, for tsearch.
};

void builder_free(struct builder *builder);

// Copies a record and its strings, with "" for a null one. Returns its index.
uint32_t builder_add(struct builder *builder, enum kiln_table_id table, const void *record);

// Later records move up, so it is only for tables that no other points into.
void builder_remove(struct builder *builder, enum kiln_table_id table, uint32_t index);

// Copies a blob's stored bytes, unless the builder has them already. Returns its index.
uint32_t builder_add_blob(struct builder *builder, const struct kiln_blob *blob,
                          const uint8_t *stored);

// The same for a piece of a constant, but it notes only where the bytes came from.
uint32_t builder_refer_to_piece(struct builder *builder, const struct piece_source *source,
                                struct kiln_bytes bytes);

// The same for a blob of another builder.
uint32_t builder_copy_blob(struct builder *builder, const struct builder *from, uint32_t blob);

// A part of builder_free.
void builder_free_blobs(struct builder *builder);

// The description of bytes that are stored as they are.
struct kiln_blob plain_blob(enum kiln_blob_kind kind, struct kiln_bytes bytes);

// Compresses a plain blob, and returns its new bytes for the caller to free.
uint8_t *compress_blob(struct kiln_blob *blob, const uint8_t *plain);

// Reads a bundle, and checks every blob. The file must stay until the builder is saved.
kiln_status builder_load(struct builder *builder, const char *path);

// Adds the ops and signatures of `from`. Fails if it gives one of them another meaning.
kiln_status builder_merge_ops(struct builder *builder, const struct builder *from);

// The same, and then its pipelines and their answers. Fails if one differs from one of its name.
kiln_status builder_merge_declarations(struct builder *builder, const struct builder *from);

// Adds the targets of `from` that are of this kind. Those with the same keys become one.
void builder_merge_targets(struct builder *builder, const struct builder *from,
                           enum kiln_target_kind kind);

// Adds one target with no keys, which has each kernel from the first of the targets that holds it.
void builder_join_targets(struct builder *builder, const struct builder *from,
                          const struct kiln_target_list *targets);

// Puts the tables in the order that the catalog's lookups need.
void builder_sort(struct builder *builder);

// The caller frees the bytes, even if it fails.
kiln_status builder_serialise(struct builder *builder, struct buffer *bytes);

// Fails if builder_save could not write the path, or would replace C source that is not Kiln's.
kiln_status builder_check_output(const char *path);

// Writes the bundle, as C source if the path ends in ".c".
kiln_status builder_save(struct builder *builder, const char *path);

#endif
