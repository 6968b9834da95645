#include "bundle/catalog.h"

#include "base/numbers.h"
#include "base/object.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A record's fields are stored in this order. New ones go at the end.
// clang-format off
#define FIELD(record, name) \
    {#name, _Generic(((struct record *)0)->name, uint32_t: KILN_FIELD_U32, \
                     uint64_t: KILN_FIELD_U64, const char *: KILN_FIELD_TEXT), \
     offsetof(struct record, name)}
#define SCHEMA(record, fields) {fields, KILN_COUNT(fields), sizeof(struct record)}
// clang-format on

static const struct kiln_field op_fields[] = {
    FIELD(kiln_op_record, name),        FIELD(kiln_op_record, engine),
    FIELD(kiln_op_record, input_count), FIELD(kiln_op_record, leading_bools),
    FIELD(kiln_op_record, type_mask),   FIELD(kiln_op_record, output_mask),
    FIELD(kiln_op_record, scaled),      FIELD(kiln_op_record, needs_output),
    FIELD(kiln_op_record, gives_index), FIELD(kiln_op_record, needs_elements),
};
static const struct kiln_field signature_fields[] = {
    FIELD(kiln_signature, op),          FIELD(kiln_signature, inputs),
    FIELD(kiln_signature, output),      FIELD(kiln_signature, is_default),
    FIELD(kiln_signature, family),      FIELD(kiln_signature, finish),
    FIELD(kiln_signature, declaration), FIELD(kiln_signature, partial_bytes),
    FIELD(kiln_signature, first_param), FIELD(kiln_signature, param_count),
};
static const struct kiln_field param_fields[] = {
    FIELD(kiln_param_record, name),
    FIELD(kiln_param_record, type),
    FIELD(kiln_param_record, has_default),
    FIELD(kiln_param_record, default_bits),
};
static const struct kiln_field target_fields[] = {
    FIELD(kiln_target, kind),
    FIELD(kiln_target, profile),
};
static const struct kiln_field key_fields[] = {
    FIELD(kiln_key, target),
    FIELD(kiln_key, name),
    FIELD(kiln_key, value),
};
static const struct kiln_field program_fields[] = {
    FIELD(kiln_program, target),     FIELD(kiln_program, name),      FIELD(kiln_program, options),
    FIELD(kiln_program, origin),     FIELD(kiln_program, blob),      FIELD(kiln_program, group),
    FIELD(kiln_program, max_global), FIELD(kiln_program, needs_f64),
};
static const struct kiln_field kernel_fields[] = {
    FIELD(kiln_kernel, target),   FIELD(kiln_kernel, name),         FIELD(kiln_kernel, strategy),
    FIELD(kiln_kernel, revision), FIELD(kiln_kernel, program),      FIELD(kiln_kernel, lanes),
    FIELD(kiln_kernel, run),      FIELD(kiln_kernel, unroll),       FIELD(kiln_kernel, tile),
    FIELD(kiln_kernel, waves),    FIELD(kiln_kernel, stream_bytes), FIELD(kiln_kernel, serial),
};
static const struct kiln_field blob_fields[] = {
    FIELD(kiln_blob, kind),        FIELD(kiln_blob, codec), FIELD(kiln_blob, offset),
    FIELD(kiln_blob, stored_size), FIELD(kiln_blob, size),  FIELD(kiln_blob, checksum),
};

const struct kiln_schema kiln_schemas[KILN_TABLE_COUNT] = {
    [KILN_OPS] = SCHEMA(kiln_op_record, op_fields),
    [KILN_SIGNATURES] = SCHEMA(kiln_signature, signature_fields),
    [KILN_PARAMS] = SCHEMA(kiln_param_record, param_fields),
    [KILN_TARGETS] = SCHEMA(kiln_target, target_fields),
    [KILN_KEYS] = SCHEMA(kiln_key, key_fields),
    [KILN_PROGRAMS] = SCHEMA(kiln_program, program_fields),
    [KILN_KERNELS] = SCHEMA(kiln_kernel, kernel_fields),
    [KILN_BLOBS] = SCHEMA(kiln_blob, blob_fields),
};

void kiln_catalog_free(struct kiln_catalog *catalog)
{
    for (int table = 0; table < KILN_TABLE_COUNT; table++) {
        free(catalog->tables[table]);
    }
}

int kiln_compare_op_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int kiln_compare_kernels(const void *a, const void *b)
{
    const struct kiln_kernel *left = a;
    const struct kiln_kernel *right = b;
    if (left->target != right->target) {
        return left->target < right->target ? -1 : 1;
    }
    return strcmp(left->name, right->name);
}

static const void *search(const struct kiln_catalog *catalog, enum kiln_table_id table,
                          const void *key, int (*compare)(const void *, const void *))
{
    if (catalog->count[table] == 0) {
        return NULL;
    }
    return bsearch(key, catalog->tables[table], catalog->count[table],
                   kiln_schemas[table].record_size, compare);
}

const struct kiln_op_record *kiln_catalog_op(const struct kiln_catalog *catalog, const char *name)
{
    return search(catalog, KILN_OPS, &name, kiln_compare_op_names);
}

const struct kiln_kernel *kiln_catalog_kernel(const struct kiln_catalog *catalog, uint32_t target,
                                              const char *name)
{
    const struct kiln_kernel key = {.target = target, .name = name};
    return search(catalog, KILN_KERNELS, &key, kiln_compare_kernels);
}

const struct kiln_kernel *kiln_catalog_best_kernel(const struct kiln_catalog *catalog,
                                                   const struct kiln_target_list *targets,
                                                   const char *name)
{
    const struct kiln_kernel *kernel = NULL;
    for (size_t at = 0; !kernel && at < targets->count; at++) {
        kernel = kiln_catalog_kernel(catalog, targets->items[at], name);
    }
    return kernel;
}

// Revisions differ in name so that a merge keeps both, and each runtime finds the one that it
// knows.
struct kiln_kernel_name kiln_kernel_name(const char *family, const char *strategy, int variant,
                                         uint32_t revision)
{
    struct kiln_kernel_name name;
    char *end = stpcpy(stpcpy(stpcpy(name.text, family), "_"), strchr(strategy, '.') + 1);
    *end = (char)('0' + variant);
    end += variant > 0;
    *end = 0;
    if (revision > 1) {
        sprintf(end, "_r%u", revision);
    }
    return name;
}

static const char *after(const char *text, const char *start)
{
    const size_t length = strlen(start);
    return text && strncmp(text, start, length) == 0 ? text + length : NULL;
}

const char *kiln_kernel_in_family(const struct kiln_kernel *kernel, const char *family)
{
    const char *dot = strchr(kernel->strategy, '.');
    const char *rest = after(after(kernel->name, family), "_");
    return dot && *family && after(rest, dot + 1) ? rest : NULL;
}

bool kiln_kernel_serves(const struct kiln_kernel *kernel, const struct kiln_signature *signature)
{
    return kiln_kernel_in_family(kernel, signature->family) ||
           kiln_kernel_in_family(kernel, signature->finish);
}

static bool in_range(uint32_t value, uint32_t most)
{
    return value >= 1 && value <= most;
}

bool kiln_kernel_is_plannable(const struct kiln_kernel *kernel)
{
    return kiln_is_power_of_two(kernel->lanes, 64) && in_range(kernel->run, 65536) &&
           in_range(kernel->unroll, 1024) && in_range(kernel->waves, 1024) &&
           kernel->tile <= 1 << 20;
}

const struct kiln_signature *kiln_catalog_signatures(const struct kiln_catalog *catalog,
                                                     const char *op, size_t *count)
{
    const struct kiln_signature *first =
        search(catalog, KILN_SIGNATURES, &op, kiln_compare_op_names);
    *count = 0;
    if (!first) {
        return NULL;
    }
    while (first > catalog->signatures && strcmp(first[-1].op, op) == 0) {
        first--;
    }
    const struct kiln_signature *end = catalog->signatures + catalog->count[KILN_SIGNATURES];
    while (first + *count < end && strcmp(first[*count].op, op) == 0) {
        ++*count;
    }
    return first;
}

const struct kiln_op_record *kiln_catalog_op_in_any_case(const struct kiln_catalog *catalog,
                                                         const char *name)
{
    const struct kiln_op_record *op = kiln_catalog_op(catalog, name);
    for (uint32_t at = 0; !op && at < catalog->count[KILN_OPS]; at++) {
        op = kiln_same_word(catalog->ops[at].name, name) ? &catalog->ops[at] : NULL;
    }
    return op;
}

bool kiln_catalog_has_kernels(const struct kiln_catalog *catalog, const struct kiln_op_record *op)
{
    size_t count = 0;
    const struct kiln_signature *signatures = kiln_catalog_signatures(catalog, op->name, &count);
    for (size_t at = 0; at < count; at++) {
        if (*signatures[at].family) {
            return true;
        }
    }
    return false;
}
