// A bundle that is being put together in memory. Start from zero.
#ifndef KILN_GEN_DRAFT_H
#define KILN_GEN_DRAFT_H

#include "bundle/bundle.h"
#include "support/memory.h"

struct draft {
    struct kiln_catalog catalog; // Owns its strings.
    uint8_t **stored;            // Each blob's bytes.
};

void draft_free(struct draft *draft);

// Copies a record and its strings, with "" for a null one. Returns its index.
uint32_t draft_add(struct draft *draft, enum kiln_table_id table, const void *record);

// Later records move up, so it is only for tables that no other points into.
void draft_remove(struct draft *draft, enum kiln_table_id table, uint32_t index);

// Copies a blob's stored bytes, unless the draft has them already. Returns its index.
uint32_t draft_add_blob(struct draft *draft, const struct kiln_blob *blob, const uint8_t *stored);

// The description of bytes that are stored as they are.
struct kiln_blob plain_blob(enum kiln_blob_kind kind, struct kiln_bytes bytes);

// Compresses a plain blob, and returns its new bytes for the caller to free.
uint8_t *compress_blob(struct kiln_blob *blob, const uint8_t *plain);

// Reads a whole bundle, and checks every blob.
kiln_status draft_load(struct draft *draft, const char *path);

// Adds the ops and signatures of `from`. Fails if it gives one of them another meaning.
kiln_status draft_merge_ops(struct draft *draft, const struct draft *from);

// Adds the pipelines of `from`, once its ops are in. Fails if one differs from one of its name.
kiln_status draft_merge_pipelines(struct draft *draft, const struct draft *from);

// Adds the targets of `from` that are of this kind. Those with the same keys become one.
void draft_merge_targets(struct draft *draft, const struct draft *from, enum kiln_target_kind kind);

// Adds one target with no keys, which has each kernel from the first of the targets that holds it.
void draft_join_targets(struct draft *draft, const struct draft *from,
                        const struct kiln_target_list *targets);

// Puts the tables in the order that the catalog's lookups need.
void draft_sort(struct draft *draft);

// The bundle's bytes, for the caller to free.
struct buffer draft_serialise(struct draft *draft);

// Fails if draft_save could not write the path, or would replace C source that is not Kiln's.
kiln_status draft_check_output(const char *path);

// Writes the bundle, as C source if the path ends in ".c".
kiln_status draft_save(struct draft *draft, const char *path);

#endif
