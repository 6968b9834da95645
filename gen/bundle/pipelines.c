// Copies pipelines between builders, with their weights.
#include "bundle/builder.h"

#include <stdio.h>
#include <string.h>

static const char *row_at(const struct kiln_catalog *catalog, enum kiln_table_id table,
                          uint32_t index)
{
    return (const char *)catalog->tables[table] + index * kiln_schemas[table].record_size;
}

// A node's manifest line is no part of what it computes.
static bool is_same_row(enum kiln_table_id table, const char *a, const char *b)
{
    const struct kiln_schema *schema = &kiln_schemas[table];
    bool same = true;
    for (const struct kiln_field *field = schema->fields;
         same && field < schema->fields + schema->field_count; field++) {
        const void *left = a + field->offset;
        const void *right = b + field->offset;
        same = field->type == KILN_FIELD_TEXT
                   ? strcmp(field->name, "origin") == 0 ||
                         strcmp(*(const char *const *)left, *(const char *const *)right) == 0
                   : memcmp(left, right, field->type == KILN_FIELD_U32 ? 4 : 8) == 0;
    }
    return same;
}

static bool is_same_part(const struct kiln_catalog *ours, const struct kiln_pipeline_record *known,
                         const struct kiln_catalog *theirs,
                         const struct kiln_pipeline_record *added, enum kiln_part part)
{
    const enum kiln_table_id table = KILN_PORTS + part;
    bool same = known->count[part] == added->count[part];
    for (uint32_t at = 0; same && at < known->count[part]; at++) {
        const uint32_t left = known->first[part] + at;
        const uint32_t right = added->first[part] + at;
        same = table == KILN_PIECES
                   ? ours->blobs[ours->pieces[left].blob].checksum ==
                         theirs->blobs[theirs->pieces[right].blob].checksum
                   : is_same_row(table, row_at(ours, table, left), row_at(theirs, table, right));
    }
    return same;
}

static void copy_pipeline(struct builder *builder, const struct builder *from,
                          const struct kiln_pipeline_record *original)
{
    struct kiln_pipeline_record record = *original;
    for (enum kiln_part part = 0; part < KILN_PART_COUNT; part++) {
        const enum kiln_table_id table = KILN_PORTS + part;
        record.first[part] = builder->catalog.count[table];
        for (uint32_t at = 0; at < record.count[part]; at++) {
            builder_add(builder, table, row_at(&from->catalog, table, original->first[part] + at));
        }
    }
    for (uint32_t at = record.first[KILN_PART_PIECES]; at < builder->catalog.count[KILN_PIECES];
         at++) {
        const uint32_t blob = builder->catalog.pieces[at].blob;
        builder->catalog.pieces[at].blob = builder_copy_blob(builder, from, blob);
    }
    builder_add(builder, KILN_PIPELINES, &record);
}

// Whether a call could mean either. Kiln's own pipelines differ in their options too.
static bool takes_same_calls(const struct kiln_catalog *ours,
                             const struct kiln_pipeline_record *known,
                             const struct kiln_catalog *theirs,
                             const struct kiln_pipeline_record *added)
{
    struct kiln_pipeline a;
    struct kiln_pipeline b;
    if (known->is_built_in || kiln_pipeline_open(ours, known, &a) != KILN_OK ||
        kiln_pipeline_open(theirs, added, &b) != KILN_OK) {
        return is_same_part(ours, known, theirs, added, KILN_PART_PORTS);
    }
    bool same = true;
    for (uint32_t at = 0; at < a.port_count[KILN_PORT_INPUT] && at < b.port_count[KILN_PORT_INPUT];
         at++) {
        same = same && a.ports[KILN_PORT_INPUT][at].type == b.ports[KILN_PORT_INPUT][at].type;
    }
    return same;
}

static const struct kiln_attribute_record *metadata_at(const struct kiln_pipeline *pipeline,
                                                       uint32_t at)
{
    const bool has = at < pipeline->record->count[KILN_PART_ATTRIBUTES] &&
                     pipeline->attributes[at].kind == KILN_ATTRIBUTE_METADATA;
    return has ? &pipeline->attributes[at] : NULL;
}

static bool texts_differ(const struct kiln_pipeline *a, const struct kiln_pipeline *b)
{
    for (enum kiln_port_role role = KILN_PORT_INPUT; role <= KILN_PORT_OUTPUT; role++) {
        for (uint32_t at = 0; at < a->port_count[role] && at < b->port_count[role]; at++) {
            if (strcmp(a->ports[role][at].words, b->ports[role][at].words) != 0) {
                return true;
            }
        }
    }
    for (uint32_t at = 0;; at++) {
        const struct kiln_attribute_record *left = metadata_at(a, at);
        const struct kiln_attribute_record *right = metadata_at(b, at);
        if (!left || !right) {
            return left || right;
        }
        if (strcmp(left->name, right->name) != 0 || strcmp(left->word, right->word) != 0) {
            return true;
        }
    }
}

// `part` is the first in which the two differ.
static kiln_status refuse(const struct kiln_catalog *ours, const struct kiln_pipeline_record *known,
                          const struct kiln_catalog *theirs,
                          const struct kiln_pipeline_record *added, enum kiln_part part)
{
    struct kiln_pipeline a;
    struct kiln_pipeline b;
    if (part == KILN_PART_PIECES) {
        return KILN_INVALID("the pipeline \"%s\" has other weights there", added->name);
    }
    const bool in_texts = kiln_pipeline_open(ours, known, &a) == KILN_OK &&
                          kiln_pipeline_open(theirs, added, &b) == KILN_OK && texts_differ(&a, &b);
    return KILN_INVALID("the pipeline \"%s\" has other %s there; if the manifest is the same, "
                        "build both bundles with one release",
                        added->name, in_texts ? "aliases or metadata" : "steps");
}

static kiln_status merge_pipeline(struct builder *builder, const struct builder *from,
                                  const struct kiln_pipeline_record *added)
{
    uint32_t place = builder->catalog.count[KILN_PIPELINES];
    for (uint32_t at = 0; at < builder->catalog.count[KILN_PIPELINES]; at++) {
        const struct kiln_pipeline_record *known = &builder->catalog.pipelines[at];
        if (strcmp(known->name, added->name) != 0) {
            continue;
        }
        place = at + 1;
        if (known->is_built_in != added->is_built_in ||
            !takes_same_calls(&builder->catalog, known, &from->catalog, added)) {
            continue;
        }
        enum kiln_part part = 0;
        while (part < KILN_PART_COUNT &&
               is_same_part(&builder->catalog, known, &from->catalog, added, part)) {
            part++;
        }
        if (part == KILN_PART_COUNT) {
            return KILN_OK;
        }
        // Two releases may compute a built-in op differently, and each target needs its own.
        if (!added->is_built_in) {
            return refuse(&builder->catalog, known, &from->catalog, added, part);
        }
    }
    copy_pipeline(builder, from, added);
    // Those of one name stay together.
    struct kiln_pipeline_record *all = builder->catalog.pipelines;
    const struct kiln_pipeline_record copy = all[builder->catalog.count[KILN_PIPELINES] - 1];
    memmove(all + place + 1, all + place,
            (builder->catalog.count[KILN_PIPELINES] - 1 - place) * sizeof copy);
    all[place] = copy;
    return KILN_OK;
}

static bool has_own(const struct kiln_catalog *catalog, const char *name)
{
    const struct kiln_op_record *op = kiln_catalog_op(catalog, name);
    bool found = op && !kiln_op_is_built_in(op);
    for (uint32_t at = 0; at < catalog->count[KILN_PIPELINES]; at++) {
        found = found || (!catalog->pipelines[at].is_built_in &&
                          strcmp(catalog->pipelines[at].name, name) == 0);
    }
    return found;
}

// Answers belong to the first pipeline of a name. If it has some, it keeps them.
static void merge_answers(struct builder *builder, const struct kiln_catalog *from,
                          const struct kiln_pipeline_record *added)
{
    const struct kiln_catalog *ours = &builder->catalog;
    const char *pipeline = added->name;
    size_t count = 0;
    if (!kiln_has_answers(from, added)) {
        return;
    }
    const struct kiln_pipeline_record *first = ours->pipelines;
    while (first->is_built_in || strcmp(first->name, pipeline) != 0) {
        first++;
    }
    if (!takes_same_calls(ours, first, from, added)) {
        fprintf(stderr,
                "note: only the first pipeline \"%s\" can have answers, so those of the one for "
                "other types were left out\n",
                pipeline);
        return;
    }
    if (kiln_catalog_rows_of(ours, KILN_ANSWERS, pipeline, &count)) {
        return;
    }
    for (enum kiln_table_id table = KILN_PROBES; table <= KILN_ANSWERS; table++) {
        const char *rows = kiln_catalog_rows_of(from, table, pipeline, &count);
        for (size_t at = 0; at < count; at++) {
            builder_add(builder, table, rows + at * kiln_schemas[table].record_size);
        }
    }
}

kiln_status builder_merge_declarations(struct builder *builder, const struct builder *from)
{
    KILN_TRY(builder_merge_ops(builder, from));
    for (uint32_t at = 0; at < from->catalog.count[KILN_PIPELINES]; at++) {
        KILN_TRY(merge_pipeline(builder, from, &from->catalog.pipelines[at]));
        merge_answers(builder, &from->catalog, &from->catalog.pipelines[at]);
    }
    builder_sort(builder);
    for (uint32_t at = builder->catalog.count[KILN_PIPELINES]; at-- > 0;) {
        const char *name = builder->catalog.pipelines[at].name;
        const struct kiln_op_record *op = kiln_catalog_op(&builder->catalog, name);
        if (builder->catalog.pipelines[at].is_built_in && has_own(&builder->catalog, name)) {
            builder_remove(builder, KILN_PIPELINES, at);
        } else if (op && kiln_catalog_has_kernels(&builder->catalog, op) &&
                   !kiln_op_is_built_in(op)) {
            return KILN_INVALID("\"%s\" would name both an op and a pipeline", name);
        }
    }
    return KILN_OK;
}
