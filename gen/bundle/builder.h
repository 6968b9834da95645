// A bundle that is being put together in memory. Start from zero.
#ifndef KILN_GEN_BUILDER_H
#define KILN_GEN_BUILDER_H

#include "bundle/bundle.h"
#include "support/memory.h"

struct builder {
    struct kiln_catalog catalog; // Owns its strings.
    uint8_t **stored;            // Each blob's bytes.
};

void builder_free(struct builder *builder);

// Copies a record and its strings, with "" for a null one. Returns its index.
uint32_t builder_add(struct builder *builder, enum kiln_table_id table, const void *record);

// Later records move up, so it is only for tables that no other points into.
void builder_remove(struct builder *builder, enum kiln_table_id table, uint32_t index);

// Copies a blob's stored bytes, unless the builder has them already. Returns its index.
uint32_t builder_add_blob(struct builder *builder, const struct kiln_blob *blob,
                          const uint8_t *stored);

// The description of bytes that are stored as they are.
struct kiln_blob plain_blob(enum kiln_blob_kind kind, struct kiln_bytes bytes);

// Compresses a plain blob, and returns its new bytes for the caller to free.
uint8_t *compress_blob(struct kiln_blob *blob, const uint8_t *plain);

// Reads a whole bundle, and checks every blob.
kiln_status builder_load(struct builder *builder, const char *path);

// Adds the ops and signatures of `from`. Fails if it gives one of them another meaning.
kiln_status builder_merge_ops(struct builder *builder, const struct builder *from);

// Adds the pipelines of `from`, once its ops are in. Fails if one differs from one of its name.
kiln_status builder_merge_pipelines(struct builder *builder, const struct builder *from);

// Adds the targets of `from` that are of this kind. Those with the same keys become one.
void builder_merge_targets(struct builder *builder, const struct builder *from,
                           enum kiln_target_kind kind);

// Adds one target with no keys, which has each kernel from the first of the targets that holds it.
void builder_join_targets(struct builder *builder, const struct builder *from,
                          const struct kiln_target_list *targets);

// Puts the tables in the order that the catalog's lookups need.
void builder_sort(struct builder *builder);

// The bundle's bytes, for the caller to free.
struct buffer builder_serialise(struct builder *builder);

// Fails if builder_save could not write the path, or would replace C source that is not Kiln's.
kiln_status builder_check_output(const char *path);

// Writes the bundle, as C source if the path ends in ".c".
kiln_status builder_save(struct builder *builder, const char *path);

#endif
