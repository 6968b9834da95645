// Turns a builder's tables into the bytes that runtime/bundle/format.c reads.
#include "bundle/builder.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "bundle/embed.h"
#include "support/output.h"

#include <stdlib.h>
#include <string.h>

// Starts something that begins with its size. Pass the result to end_sized.
static size_t begin_sized(struct buffer *out)
{
    buffer_add_number(out, 4, 0);
    return out->size;
}

static void end_sized(struct buffer *out, size_t start)
{
    kiln_store_le(out->data + start - 4, 4, out->size - start);
}

static void write_record(struct buffer *out, const struct kiln_schema *schema, const char *record)
{
    const size_t start = begin_sized(out);
    for (size_t at = 0; at < schema->field_count; at++) {
        const void *field = record + schema->fields[at].offset;
        if (schema->fields[at].type == KILN_FIELD_U32) {
            buffer_add_number(out, 4, *(const uint32_t *)field);
        } else if (schema->fields[at].type == KILN_FIELD_U64) {
            buffer_add_number(out, 8, *(const uint64_t *)field);
        } else {
            const char *text = *(const char *const *)field;
            buffer_add_number(out, 4, strlen(text) + 1);
            buffer_add(out, text, strlen(text) + 1);
        }
    }
    end_sized(out, start);
}

static int compare_signatures(const void *a, const void *b)
{
    const struct kiln_signature *left = a;
    const struct kiln_signature *right = b;
    const int by_op = strcmp(left->op, right->op);
    if (by_op != 0) {
        return by_op;
    }
    if (left->inputs != right->inputs) {
        return left->inputs < right->inputs ? -1 : 1;
    }
    if (left->output != right->output) {
        return left->output < right->output ? -1 : 1;
    }
    // Of two releases' families, the runtime tries the one with the wider sums first.
    return (int)right->partial_bytes - (int)left->partial_bytes;
}

static void sort_table(struct kiln_catalog *catalog, enum kiln_table_id table,
                       int (*compare)(const void *, const void *))
{
    if (catalog->count[table] > 0) {
        qsort(catalog->tables[table], catalog->count[table], kiln_schemas[table].record_size,
              compare);
    }
}

// Compresses and places the blobs. Returns the bytes that they take.
static uint64_t place_blobs(struct builder *builder)
{
    uint64_t offset = 0;
    for (uint32_t at = 0; at < builder->catalog.count[KILN_BLOBS]; at++) {
        struct kiln_blob *blob = &builder->catalog.blobs[at];
        if (blob->codec == KILN_CODEC_NONE && blob->kind != KILN_BLOB_WEIGHTS) {
            uint8_t *packed = compress_blob(blob, builder->stored[at]->bytes);
            free(builder->stored[at]->bytes);
            builder->stored[at]->bytes = packed;
        }
        blob->offset = offset;
        offset += blob->stored_size;
    }
    return offset;
}

void builder_sort(struct builder *builder)
{
    struct kiln_catalog *catalog = &builder->catalog;
    sort_table(catalog, KILN_OPS, kiln_compare_op_names);
    sort_table(catalog, KILN_SIGNATURES, compare_signatures);
    sort_table(catalog, KILN_KERNELS, kiln_compare_kernels);
}

// In a builder the costs travel with their kernels, so their table is made afresh.
static void list_costs(struct builder *builder)
{
    builder->catalog.count[KILN_COSTS] = 0;
    for (uint32_t kernel = 0; kernel < builder->catalog.count[KILN_KERNELS]; kernel++) {
        for (uint32_t cost = 0; cost < KILN_COST_COUNT; cost++) {
            const uint32_t value = builder->catalog.kernels[kernel].costs[cost];
            if (value > 0) {
                builder_add(builder, KILN_COSTS, &(struct kiln_cost_record){kernel, cost, value});
            }
        }
    }
}

// The header and the index, for the caller to free.
static struct buffer serialise_index(struct builder *builder)
{
    const struct kiln_catalog *catalog = &builder->catalog;
    builder_sort(builder);
    list_costs(builder);
    const uint64_t blob_bytes = place_blobs(builder);

    struct buffer out = {0};
    buffer_add(&out, (uint8_t[KILN_HEADER_SIZE]){KILN_MAGIC}, KILN_HEADER_SIZE);
    for (int table = 0; table < KILN_TABLE_COUNT; table++) {
        const struct kiln_schema *schema = &kiln_schemas[table];
        buffer_add_number(&out, 4, (uint64_t)table);
        const size_t start = begin_sized(&out);
        buffer_add_number(&out, 4, catalog->count[table]);
        for (uint32_t at = 0; at < catalog->count[table]; at++) {
            write_record(&out, schema,
                         (const char *)catalog->tables[table] + at * schema->record_size);
        }
        end_sized(&out, start);
    }
    const size_t index_size = out.size - KILN_HEADER_SIZE;
    kiln_store_le(out.data + KILN_AT_VERSION, 4, KILN_FORMAT_VERSION);
    kiln_store_le(out.data + KILN_AT_INDEX_SIZE, 4, index_size);
    kiln_store_le(out.data + KILN_AT_FILE_SIZE, 8, out.size + blob_bytes);
    kiln_store_le(out.data + KILN_AT_INDEX_CHECKSUM, 8,
                  kiln_checksum(out.data + KILN_HEADER_SIZE, index_size));
    kiln_store_le(out.data + KILN_AT_HEADER_CHECKSUM, 8,
                  kiln_checksum(out.data, KILN_AT_HEADER_CHECKSUM));
    return out;
}

static kiln_status write_blob(const struct kiln_blob *blob, const struct stored_blob *stored,
                              struct piece_reader *reader, struct kiln_sink *sink)
{
    struct kiln_bytes bytes = {stored->bytes, (size_t)blob->stored_size};
    if (!stored->bytes) {
        KILN_TRY(piece_read(reader, &stored->source, &bytes));
        if (kiln_checksum(bytes.data, bytes.size) != blob->checksum) {
            return KILN_FAIL(KILN_IO_ERROR, "%s changed while its weights were in use; try again",
                             stored->source.path);
        }
    }
    return sink->write(sink, bytes.data, bytes.size);
}

struct bundle_file {
    const struct builder *builder;
    struct buffer index;
};

static kiln_status produce_bundle(const struct kiln_content *content, struct kiln_sink *sink)
{
    const struct bundle_file *file = content->items;
    const struct kiln_catalog *catalog = &file->builder->catalog;
    struct piece_reader reader = {0};
    kiln_status status = sink->write(sink, file->index.data, file->index.size);
    for (uint32_t at = 0; status == KILN_OK && at < catalog->count[KILN_BLOBS]; at++) {
        status = write_blob(&catalog->blobs[at], file->builder->stored[at], &reader, sink);
    }
    piece_reader_free(&reader);
    return status;
}

struct memory_sink {
    struct kiln_sink sink;
    struct buffer *bytes;
};

static kiln_status write_to_memory(struct kiln_sink *sink, const void *bytes, size_t size)
{
    buffer_add(((struct memory_sink *)sink)->bytes, bytes, size);
    return KILN_OK;
}

kiln_status builder_serialise(struct builder *builder, struct buffer *bytes)
{
    const struct bundle_file file = {builder, serialise_index(builder)};
    const size_t size = (size_t)kiln_load_le(file.index.data + KILN_AT_FILE_SIZE, 8);
    *bytes = (struct buffer){allocate_zeroed(size + 1, 1), 0, size + 1};
    struct memory_sink memory = {{write_to_memory}, bytes};
    const kiln_status status =
        produce_bundle(&(struct kiln_content){produce_bundle, &file, 1}, &memory.sink);
    free(file.index.data);
    return status;
}

// A bundle past the reader's limits must not replace a good one.
static kiln_status check_index(const struct buffer *start, uint64_t file_size)
{
    const struct kiln_bytes index = {start->data + KILN_HEADER_SIZE,
                                     start->size - KILN_HEADER_SIZE};
    if (index.size > KILN_MAX_INDEX_BYTES) {
        return KILN_INVALID("the bundle's index would take %zu bytes, and the limit is %d",
                            index.size, KILN_MAX_INDEX_BYTES);
    }
    struct kiln_catalog catalog = {0};
    const kiln_status status = kiln_index_parse(index, file_size - start->size, &catalog);
    kiln_catalog_free(&catalog);
    return status == KILN_BAD_BUNDLE
               ? KILN_FAIL(status, "the bundle could not be opened: %s", kiln_last_error())
               : status;
}

kiln_status builder_check_output(const char *path)
{
    KILN_TRY(output_check(path));
    return names_c_source(path) ? embed_check(path) : KILN_OK;
}

kiln_status builder_save(struct builder *builder, const char *path)
{
    KILN_TRY(builder_check_output(path));
    const struct bundle_file file = {builder, serialise_index(builder)};
    const struct kiln_content content = {produce_bundle, &file, 1};
    const uint64_t size = kiln_load_le(file.index.data + KILN_AT_FILE_SIZE, 8);
    kiln_status status = check_index(&file.index, size);
    if (status == KILN_OK) {
        status = names_c_source(path) ? embed_save(content, size, path)
                                      : output_write_content(path, content);
    }
    free(file.index.data);
    return status;
}
