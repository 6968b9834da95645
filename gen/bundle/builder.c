#include "bundle/builder.h"

#include <stdlib.h>
#include <string.h>

static char **text_field(void *record, const struct kiln_field *field)
{
    return field->type == KILN_FIELD_TEXT ? (char **)((char *)record + field->offset) : NULL;
}

// Returns the record.
static char *free_strings(struct builder *builder, enum kiln_table_id table, uint32_t index)
{
    const struct kiln_schema *schema = &kiln_schemas[table];
    char *record = (char *)builder->catalog.tables[table] + index * schema->record_size;
    for (size_t field = 0; field < schema->field_count; field++) {
        char **text = text_field(record, &schema->fields[field]);
        free(text ? *text : NULL);
    }
    return record;
}

void builder_remove(struct builder *builder, enum kiln_table_id table, uint32_t index)
{
    const size_t size = kiln_schemas[table].record_size;
    char *record = free_strings(builder, table, index);
    memmove(record, record + size, (--builder->catalog.count[table] - index) * size);
}

void builder_free(struct builder *builder)
{
    for (int table = 0; table < KILN_TABLE_COUNT; table++) {
        for (uint32_t at = 0; at < builder->catalog.count[table]; at++) {
            free_strings(builder, (enum kiln_table_id)table, at);
        }
    }
    builder_free_blobs(builder);
    kiln_catalog_free(&builder->catalog);
    *builder = (struct builder){0};
}

uint32_t builder_add(struct builder *builder, enum kiln_table_id table, const void *record)
{
    const struct kiln_schema *schema = &kiln_schemas[table];
    const uint32_t index = builder->catalog.count[table]++;
    builder->catalog.tables[table] =
        grow_array(builder->catalog.tables[table], index, schema->record_size);
    void *copy = memcpy((char *)builder->catalog.tables[table] + index * schema->record_size,
                        record, schema->record_size);
    for (size_t field = 0; field < schema->field_count; field++) {
        char **text = text_field(copy, &schema->fields[field]);
        if (text) {
            *text = allocated(strdup(*text ? *text : ""));
        }
    }
    return index;
}

static kiln_status copy_bundle(struct builder *builder, const kiln_bundle *bundle)
{
    const struct kiln_catalog *catalog = &bundle->catalog;
    if (catalog->skipped_newer_parts) {
        return KILN_FAIL(KILN_BAD_BUNDLE,
                         "%s holds parts that this release would drop; use a newer Kiln",
                         bundle->name);
    }
    for (int table = 0; table < KILN_TABLE_COUNT; table++) {
        for (uint32_t at = 0; table != KILN_BLOBS && at < catalog->count[table]; at++) {
            builder_add(builder, (enum kiln_table_id)table,
                        (char *)catalog->tables[table] + at * kiln_schemas[table].record_size);
        }
    }
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        const struct kiln_blob *blob = &catalog->blobs[catalog->programs[at].blob];
        struct kiln_bytes bytes;
        KILN_TRY(kiln_bundle_read_program(bundle, &catalog->programs[at], &bytes));
        free(bytes.data);
        KILN_TRY(kiln_bundle_read_stored(bundle, blob, &bytes));
        builder->catalog.programs[at].blob = builder_add_blob(builder, blob, bytes.data);
        free(bytes.data);
    }
    for (uint32_t at = 0; at < catalog->count[KILN_PIECES]; at++) {
        struct kiln_bytes bytes;
        KILN_TRY(kiln_bundle_read_piece(bundle, &catalog->pieces[at], &bytes));
        const struct piece_source source = {
            .path = bundle->name,
            .offset = KILN_HEADER_SIZE + bundle->index.size,
            .part = {catalog->blobs[catalog->pieces[at].blob].offset, bytes.size}};
        builder->catalog.pieces[at].blob = builder_refer_to_piece(builder, &source, bytes);
        free(bytes.data);
    }
    return KILN_OK;
}

kiln_status builder_load(struct builder *builder, const char *path)
{
    kiln_bundle *bundle = NULL;
    KILN_TRY(kiln_bundle_open(path, &bundle));
    const kiln_status status = copy_bundle(builder, bundle);
    kiln_bundle_destroy(bundle);
    return status;
}
