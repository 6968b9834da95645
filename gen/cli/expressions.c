// Compiles users' expressions for a source bundle, which would otherwise hide a mistake until its
// bake.
#include "cli/commands.h"
#include "engines/table.h"
#include "generate/generator.h"

#include <stdio.h>

static void add_general_program(const struct builder *source, uint32_t target, const char *family,
                                struct builder *own)
{
    const struct kiln_catalog *catalog = &source->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        struct kiln_kernel kernel = catalog->kernels[at];
        if (kernel.target == target && kiln_kernel_in_family(&kernel, family) &&
            kiln_strategy_of(&kernel)->always) {
            struct kiln_program program = catalog->programs[kernel.program];
            program.blob = builder_copy_blob(own, source, program.blob);
            program.origin = NULL;
            kernel.program = builder_add(own, KILN_PROGRAMS, &program);
            builder_add(own, KILN_KERNELS, &kernel);
        }
    }
}

// The first of the users' signatures from number `at` on, or the count of signatures. A fused op
// has no expression that another op lacks, unless it is an indexed op's own.
static uint32_t next_own(const struct kiln_catalog *catalog, uint32_t at)
{
    for (; at < catalog->count[KILN_SIGNATURES]; at++) {
        const struct kiln_op_record *op = kiln_catalog_op(catalog, catalog->signatures[at].op);
        if (!kiln_op_is_built_in(op) &&
            (!kiln_op_is_fused(op) || strncmp(op->name, "_own_", 5) == 0)) {
            break;
        }
    }
    return at;
}

kiln_status try_expressions(struct generator *generator, const struct bake_settings *settings)
{
    const struct kiln_catalog *catalog = &generator->source.catalog;
    const uint32_t count = catalog->count[KILN_SIGNATURES];
    struct destination destination;
    struct kiln_target_list targets;
    if (next_own(catalog, 0) == count || destination_for_device(NULL, &destination) != KILN_OK ||
        baking_choose_sources(catalog, &destination, &targets) != KILN_OK) {
        return KILN_OK;
    }
    struct builder own = {0};
    for (uint32_t at = next_own(catalog, 0); at < count; at = next_own(catalog, at + 1)) {
        add_general_program(&generator->source, targets.items[0], catalog->signatures[at].family,
                            &own);
    }
    struct baking baking = {.source = &own, .destination = &destination, .settings = settings};
    const bool has_mistake = baking_run(&baking, ALL_TARGETS) == KILN_COMPILE_ERROR;
    if (has_mistake) {
        locate_mistake(generator, &baking);
    }
    if (has_mistake && !settings->is_strict) {
        fprintf(stderr, "warning: %s\n", kiln_last_error());
    }
    baking_free(&baking);
    builder_free(&own);
    return has_mistake && settings->is_strict ? KILN_COMPILE_ERROR : KILN_OK;
}
