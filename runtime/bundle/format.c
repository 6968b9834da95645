#include "bundle/format.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <kiln/op.h>
#include <stdlib.h>
#include <zstd.h>

#define DAMAGED(...) KILN_FAIL(KILN_BAD_BUNDLE, __VA_ARGS__)

// Takes `size` bytes from the front of `rest`, or returns null.
static uint8_t *take(struct kiln_bytes *rest, uint64_t size)
{
    if (size > rest->size) {
        return NULL;
    }
    rest->data += size;
    rest->size -= (size_t)size;
    return rest->data - size;
}

static bool take_number(struct kiln_bytes *rest, int size, uint64_t *value)
{
    const uint8_t *bytes = take(rest, (uint64_t)size);
    *value = bytes ? kiln_load_le(bytes, size) : 0;
    return bytes != NULL;
}

// Tables, records and strings each begin with their size.
static bool take_sized(struct kiln_bytes *rest, struct kiln_bytes *part)
{
    uint64_t size = 0;
    part->data = take_number(rest, 4, &size) ? take(rest, size) : NULL;
    part->size = (size_t)size;
    return part->data != NULL;
}

static bool parse_field(struct kiln_bytes *rest, const struct kiln_field *field, void *into)
{
    if (field->type == KILN_FIELD_TEXT) {
        struct kiln_bytes text;
        if (!take_sized(rest, &text) || text.size == 0 || text.data[text.size - 1] != 0) {
            return false;
        }
        *(const char **)into = (const char *)text.data;
        return true;
    }
    if (field->type == KILN_FIELD_U64) {
        return take_number(rest, 8, into);
    }
    uint64_t number = 0;
    const bool present = take_number(rest, 4, &number);
    *(uint32_t *)into = (uint32_t)number;
    return present;
}

// Bytes after the fields that this release knows are a later release's, and are skipped.
static kiln_status parse_table(struct kiln_bytes rest, enum kiln_table_id table,
                               struct kiln_catalog *catalog)
{
    const struct kiln_schema *schema = &kiln_schemas[table];
    uint64_t count = 0;
    if (catalog->tables[table] || !take_number(&rest, 4, &count) ||
        count > rest.size / (4 * schema->field_count)) {
        return DAMAGED("table %d of the index is malformed", (int)table);
    }
    char *records = calloc((size_t)count + 1, schema->record_size);
    if (!records) {
        return KILN_NO_MEMORY();
    }
    catalog->tables[table] = records;
    catalog->count[table] = (uint32_t)count;
    for (size_t at = 0; at < count; at++) {
        struct kiln_bytes record;
        bool whole = take_sized(&rest, &record);
        for (size_t field = 0; whole && field < schema->field_count; field++) {
            whole = parse_field(&record, &schema->fields[field],
                                records + at * schema->record_size + schema->fields[field].offset);
        }
        if (!whole) {
            return DAMAGED("record %zu of the index's table %d is cut short", at, (int)table);
        }
        catalog->skipped_newer_parts |= record.size > 0;
    }
    return KILN_OK;
}

static bool signature_is_sound(const struct kiln_catalog *catalog, const struct kiln_signature *it)
{
    return kiln_catalog_op(catalog, it->op) && it->param_count <= KILN_MAX_PARAMS &&
           (uint64_t)it->first_param + it->param_count <= catalog->count[KILN_PARAMS] &&
           it->partial_bytes <= 256 && (*it->finish == 0 || it->partial_bytes > 0) &&
           strlen(it->family) <= KILN_MAX_NAME && strlen(it->finish) <= KILN_MAX_NAME;
}

static bool program_is_sound(const struct kiln_catalog *catalog, const struct kiln_program *it)
{
    return it->target < catalog->count[KILN_TARGETS] && it->blob < catalog->count[KILN_BLOBS] &&
           catalog->blobs[it->blob].kind != KILN_BLOB_WEIGHTS &&
           kiln_is_power_of_two(it->group, 1024) && it->max_global >= it->group &&
           (catalog->blobs[it->blob].kind == KILN_BLOB_SOURCE) ==
               (catalog->targets[it->target].kind == KILN_TARGET_SOURCE);
}

static bool kernel_is_sound(const struct kiln_catalog *catalog, const struct kiln_kernel *it)
{
    return it->program < catalog->count[KILN_PROGRAMS] &&
           catalog->programs[it->program].target == it->target &&
           (it->revision != 1 || kiln_kernel_is_plannable(it)) &&
           (it == catalog->kernels || kiln_compare_kernels(it - 1, it) < 0);
}

static bool pipeline_is_sound(const struct kiln_catalog *catalog,
                              const struct kiln_pipeline_record *it)
{
    bool sound = true;
    for (int part = 0; part < KILN_PART_COUNT; part++) {
        sound = sound &&
                (uint64_t)it->first[part] + it->count[part] <= catalog->count[KILN_PORTS + part];
    }
    return sound;
}

static bool probe_is_sound(const struct kiln_probe_record *it)
{
    return it->rank <= KILN_MAX_RANK && it->least.value >= -KILN_MAX_PROBE_VALUE &&
           it->least.value <= it->most.value && it->most.value <= KILN_MAX_PROBE_VALUE;
}

// Nothing after this may have to doubt an index or divide by zero.
static bool record_is_sound(const struct kiln_catalog *catalog, enum kiln_table_id table,
                            uint32_t at, uint64_t blob_bytes)
{
    switch (table) {
    case KILN_OPS:
        return catalog->ops[at].input_count <= KILN_MAX_INPUTS;
    case KILN_SIGNATURES:
        return signature_is_sound(catalog, &catalog->signatures[at]);
    case KILN_TARGETS:
        return at < KILN_MAX_TARGETS;
    case KILN_KEYS:
        return at < KILN_MAX_KEYS && catalog->keys[at].target < catalog->count[KILN_TARGETS];
    case KILN_PROGRAMS:
        return program_is_sound(catalog, &catalog->programs[at]);
    case KILN_KERNELS:
        return kernel_is_sound(catalog, &catalog->kernels[at]);
    case KILN_BLOBS: {
        const struct kiln_blob *blob = &catalog->blobs[at];
        return blob->offset <= blob_bytes && blob->stored_size <= blob_bytes - blob->offset &&
               blob->stored_size <= KILN_MAX_BLOB_BYTES && blob->size <= KILN_MAX_BLOB_BYTES;
    }
    case KILN_PIPELINES:
        return pipeline_is_sound(catalog, &catalog->pipelines[at]);
    case KILN_PIECES:
        return catalog->pieces[at].blob < catalog->count[KILN_BLOBS];
    case KILN_COSTS:
        return catalog->costs[at].kernel < catalog->count[KILN_KERNELS] &&
               catalog->costs[at].value <= KILN_MAX_COST;
    case KILN_PROBES:
        return probe_is_sound(&catalog->probes[at]);
    default:
        return true;
    }
}

static void give_kernels_their_costs(struct kiln_catalog *catalog)
{
    for (uint32_t at = 0; at < catalog->count[KILN_COSTS]; at++) {
        const struct kiln_cost_record *row = &catalog->costs[at];
        if (row->cost < KILN_COST_COUNT) {
            catalog->kernels[row->kernel].costs[row->cost] = row->value;
        } else {
            catalog->skipped_newer_parts = true;
        }
    }
}

kiln_status kiln_index_parse(struct kiln_bytes index, uint64_t blob_bytes,
                             struct kiln_catalog *catalog)
{
    while (index.size > 0) {
        uint64_t table = 0;
        struct kiln_bytes body;
        if (!take_number(&index, 4, &table) || !take_sized(&index, &body)) {
            return DAMAGED("a table runs past the end of the index");
        }
        if (table < KILN_TABLE_COUNT) {
            KILN_TRY(parse_table(body, (enum kiln_table_id)table, catalog));
        } else {
            catalog->skipped_newer_parts = true;
        }
    }
    for (int table = 0; table < KILN_TABLE_COUNT; table++) {
        for (uint32_t at = 0; at < catalog->count[table]; at++) {
            if (!record_is_sound(catalog, (enum kiln_table_id)table, at, blob_bytes)) {
                return DAMAGED("record %u of the index's table %d is out of range", at, table);
            }
        }
    }
    give_kernels_their_costs(catalog);
    return KILN_OK;
}

kiln_status kiln_blob_unpack(const struct kiln_blob *blob, const uint8_t *stored,
                             struct kiln_bytes *content)
{
    const size_t stored_size = (size_t)blob->stored_size;
    *content = (struct kiln_bytes){0};
    if (kiln_checksum(stored, stored_size) != blob->checksum) {
        return DAMAGED("it is damaged: its checksum does not match");
    }
    if (blob->codec > KILN_CODEC_ZSTD || blob->kind > KILN_BLOB_WEIGHTS) {
        return DAMAGED("it is stored in a way that needs a newer Kiln");
    }
    const bool packed = blob->codec == KILN_CODEC_ZSTD;
    if (blob->size != (packed ? ZSTD_getFrameContentSize(stored, stored_size) : stored_size)) {
        return DAMAGED("it is damaged: its size does not match the index");
    }
    KILN_TRY(kiln_bytes_allocate(content, (size_t)blob->size));
    if (!packed) {
        memcpy(content->data, stored, stored_size);
        return KILN_OK;
    }
    const size_t result = ZSTD_decompress(content->data, content->size, stored, stored_size);
    if (result == content->size) {
        return KILN_OK;
    }
    free(content->data);
    *content = (struct kiln_bytes){0};
    return DAMAGED("it cannot be decompressed: %s", ZSTD_getErrorName(result));
}
