#include "bundle/builder.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_kernels(const struct kiln_catalog *catalog, const char *op)
{
    for (uint32_t at = 0; at < catalog->count[KILN_SIGNATURES]; at++) {
        if (*catalog->signatures[at].family && strcmp(catalog->signatures[at].op, op) == 0) {
            return true;
        }
    }
    return false;
}

static void remove_op(struct builder *builder, const char *name)
{
    for (uint32_t at = builder->catalog.count[KILN_SIGNATURES]; at-- > 0;) {
        if (strcmp(builder->catalog.signatures[at].op, name) == 0) {
            builder_remove(builder, KILN_SIGNATURES, at);
        }
    }
    for (uint32_t at = builder->catalog.count[KILN_OPS]; at-- > 0;) {
        if (strcmp(builder->catalog.ops[at].name, name) == 0) {
            builder_remove(builder, KILN_OPS, at);
        }
    }
}

static struct kiln_phrase format_parameters(const struct kiln_catalog *catalog,
                                            const struct kiln_signature *signature)
{
    struct kiln_phrase names = {"none"};
    struct kiln_text text = {names.text, sizeof names.text, 0};
    for (uint32_t at = 0; at < signature->param_count; at++) {
        kiln_text_add(&text, "%s%s", at ? ", " : "",
                      catalog->params[signature->first_param + at].name);
    }
    return names;
}

// One manifest would refuse these overloads, since a caller cannot set their parameters alike.
static void warn_of_other_parameters(const struct kiln_catalog *catalog,
                                     const struct kiln_catalog *from,
                                     const struct kiln_signature *added)
{
    const struct kiln_phrase new_names = format_parameters(from, added);
    for (uint32_t at = 0; *added->family && at < catalog->count[KILN_SIGNATURES]; at++) {
        const struct kiln_signature *known = &catalog->signatures[at];
        if (*known->family && strcmp(known->op, added->op) == 0) {
            const struct kiln_phrase names = format_parameters(catalog, known);
            if (strcmp(names.text, new_names.text) != 0) {
                fprintf(stderr,
                        "warning: the op \"%s\" has the parameters (%s) for some types, and (%s) "
                        "for others\n",
                        added->op, names.text, new_names.text);
            }
            return;
        }
    }
}

static kiln_status merge_signature(struct builder *builder, const struct kiln_catalog *from,
                                   struct kiln_signature signature)
{
    for (uint32_t at = builder->catalog.count[KILN_SIGNATURES]; at-- > 0;) {
        const struct kiln_signature *known = &builder->catalog.signatures[at];
        if (known->inputs != signature.inputs || strcmp(known->op, signature.op) != 0) {
            continue;
        }
        if (known->output != signature.output) {
            if (known->inputs != 0 && known->is_default && signature.is_default) {
                return KILN_INVALID("the op \"%s\" has another default output there", signature.op);
            }
        } else if (*known->family == 0) {
            builder_remove(builder, KILN_SIGNATURES, at);
        } else if (*signature.family == 0) {
            return KILN_OK;
        } else if (strcmp(known->declaration, signature.declaration) == 0) {
            // Two releases may compute it with different families, and each target needs its own.
            if (strcmp(known->family, signature.family) == 0) {
                return KILN_OK;
            }
        } else {
            return KILN_INVALID("the op \"%s\" is declared differently there: %s }", signature.op,
                                signature.declaration);
        }
    }
    warn_of_other_parameters(&builder->catalog, from, &signature);
    const uint32_t first = signature.first_param;
    signature.first_param = builder->catalog.count[KILN_PARAMS];
    for (uint32_t at = 0; at < signature.param_count; at++) {
        builder_add(builder, KILN_PARAMS, &from->params[first + at]);
    }
    builder_add(builder, KILN_SIGNATURES, &signature);
    return KILN_OK;
}

static bool is_same_kind(const struct kiln_op_record *a, const struct kiln_op_record *b)
{
    return a->engine == b->engine && a->input_count == b->input_count &&
           a->gives_index == b->gives_index && a->needs_elements == b->needs_elements &&
           kiln_op_is_built_in(a) == kiln_op_is_built_in(b);
}

// An op with no kernels gives way to any other of its name, and a built-in op to a user's.
static bool gives_way(const struct kiln_catalog *catalog, const struct kiln_op_record *op,
                      const struct kiln_op_record *other)
{
    return !has_kernels(catalog, op->name) ||
           (kiln_op_is_built_in(op) && !kiln_op_is_built_in(other));
}

static kiln_status merge_op(struct builder *builder, const struct kiln_catalog *from,
                            const struct kiln_op_record *op)
{
    const struct kiln_op_record *known = NULL;
    for (uint32_t at = 0; at < builder->catalog.count[KILN_OPS]; at++) {
        known = strcmp(builder->catalog.ops[at].name, op->name) == 0 ? &builder->catalog.ops[at]
                                                                     : known;
    }
    const bool clashes = known && !is_same_kind(known, op);
    if (clashes && gives_way(from, op, known)) {
        return KILN_OK;
    }
    if (clashes && !gives_way(&builder->catalog, known, op)) {
        return KILN_INVALID("the op \"%s\" is of another kind there", op->name);
    }
    if (clashes) {
        remove_op(builder, op->name);
    }
    if (clashes || !known) {
        builder_add(builder, KILN_OPS, op);
    }
    for (uint32_t at = 0; at < from->count[KILN_SIGNATURES]; at++) {
        if (strcmp(from->signatures[at].op, op->name) == 0) {
            KILN_TRY(merge_signature(builder, from, from->signatures[at]));
        }
    }
    return KILN_OK;
}

kiln_status builder_merge_ops(struct builder *builder, const struct builder *from)
{
    for (uint32_t at = 0; at < from->catalog.count[KILN_OPS]; at++) {
        KILN_TRY(merge_op(builder, &from->catalog, &from->catalog.ops[at]));
    }
    return KILN_OK;
}

// A target's keys as one string, to compare. The caller frees it.
static char *format_keys(const struct kiln_catalog *catalog, uint32_t target)
{
    struct buffer text = {0};
    buffer_add_text(&text,
                    catalog->targets[target].kind == KILN_TARGET_SOURCE ? "source" : "binary");
    for (uint32_t at = 0; at < catalog->count[KILN_KEYS]; at++) {
        if (catalog->keys[at].target == target) {
            char *line = format_text("\n%s=%s", catalog->keys[at].name, catalog->keys[at].value);
            buffer_add_text(&text, line);
            free(line);
        }
    }
    return (char *)text.data;
}

static uint32_t find_or_add_target(struct builder *builder, const struct kiln_catalog *from,
                                   uint32_t target)
{
    char *wanted = format_keys(from, target);
    uint32_t own = 0;
    for (bool found = false; !found && own < builder->catalog.count[KILN_TARGETS]; own += !found) {
        char *keys = format_keys(&builder->catalog, own);
        found = strcmp(keys, wanted) == 0;
        free(keys);
    }
    free(wanted);
    if (own < builder->catalog.count[KILN_TARGETS]) {
        return own;
    }
    builder_add(builder, KILN_TARGETS, &from->targets[target]);
    for (uint32_t at = 0; at < from->count[KILN_KEYS]; at++) {
        if (from->keys[at].target == target) {
            builder_add(builder, KILN_KEYS,
                        &(struct kiln_key){own, from->keys[at].name, from->keys[at].value});
        }
    }
    return own;
}

// A kernel that the target has already is kept, and a program comes only if a kernel needs it.
static void merge_kernels(struct builder *builder, uint32_t own, const struct builder *from,
                          uint32_t target)
{
    const uint32_t sorted = builder->catalog.count[KILN_KERNELS];
    if (sorted > 0) {
        qsort(builder->catalog.kernels, sorted, sizeof(struct kiln_kernel), kiln_compare_kernels);
    }
    uint32_t *copied = allocate_zeroed(from->catalog.count[KILN_PROGRAMS], sizeof *copied);
    for (uint32_t at = 0; at < from->catalog.count[KILN_KERNELS]; at++) {
        struct kiln_kernel kernel = from->catalog.kernels[at];
        struct kiln_catalog earlier = builder->catalog;
        earlier.count[KILN_KERNELS] = sorted;
        if (kernel.target != target || kiln_catalog_kernel(&earlier, own, kernel.name)) {
            continue;
        }
        if (!copied[kernel.program]) {
            struct kiln_program program = from->catalog.programs[kernel.program];
            program.target = own;
            program.blob = builder_copy_blob(builder, from, program.blob);
            copied[kernel.program] = builder_add(builder, KILN_PROGRAMS, &program) + 1;
        }
        kernel.target = own;
        kernel.program = copied[kernel.program] - 1;
        builder_add(builder, KILN_KERNELS, &kernel);
    }
    free(copied);
}

void builder_merge_targets(struct builder *builder, const struct builder *from,
                           enum kiln_target_kind kind)
{
    for (uint32_t target = 0; target < from->catalog.count[KILN_TARGETS]; target++) {
        if (from->catalog.targets[target].kind == kind) {
            merge_kernels(builder, find_or_add_target(builder, &from->catalog, target), from,
                          target);
        }
    }
}

void builder_join_targets(struct builder *builder, const struct builder *from,
                          const struct kiln_target_list *targets)
{
    const uint32_t own =
        builder_add(builder, KILN_TARGETS, &from->catalog.targets[targets->items[0]]);
    for (size_t at = 0; at < targets->count; at++) {
        merge_kernels(builder, own, from, targets->items[at]);
    }
}
