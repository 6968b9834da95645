#include "bundle/catalog.h"

#include "base/numbers.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

const void *kiln_catalog_rows_of(const struct kiln_catalog *catalog, enum kiln_table_id table,
                                 const char *pipeline, size_t *count)
{
    const char *first = NULL;
    *count = 0;
    for (uint32_t at = 0; at < catalog->count[table]; at++) {
        const char *row = (char *)catalog->tables[table] + at * kiln_schemas[table].record_size;
        if (strcmp(*(const char *const *)row, pipeline) == 0) {
            first = (*count)++ == 0 ? row : first;
        } else if (first) {
            break;
        }
    }
    return first;
}

bool kiln_has_answers(const struct kiln_catalog *catalog,
                      const struct kiln_pipeline_record *pipeline)
{
    size_t count = 0;
    return kiln_pipeline_is_own(pipeline) &&
           kiln_catalog_rows_of(catalog, KILN_ANSWERS, pipeline->name, &count) &&
           pipeline == kiln_catalog_pipeline(catalog, pipeline->name);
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
    *end = (char)('0' + variant / 10);
    end += variant > 9;
    *end = (char)('0' + variant % 10);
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
