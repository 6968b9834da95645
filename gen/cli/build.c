#include "bake/target.h"
#include "check/general_nodes.h"
#include "check/trusted.h"
#include "cli/commands.h"
#include "generate/generator.h"
#include "support/output.h"

#include <stdio.h>
#include <stdlib.h>

static kiln_status expand_once(struct generator *generator, uint32_t target)
{
    const struct kiln_catalog *catalog = &generator->source.catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        if (catalog->programs[at].target == target) {
            return KILN_OK;
        }
    }
    return generator_expand(generator, target, NULL, &generator->source, target);
}

static kiln_status build_for(struct generator *generator, const struct destination *destination,
                             const struct bake_settings *settings, struct builder *bundle)
{
    struct kiln_target_list targets;
    KILN_TRY(baking_choose_sources(&generator->source.catalog, destination, &targets));
    KILN_TRY(expand_once(generator, targets.items[0]));
    struct baking baking = {
        .source = &generator->source, .destination = destination, .settings = settings};
    const kiln_status status = bake_and_add(&baking, targets.items[0], bundle);
    if (status == KILN_COMPILE_ERROR) {
        locate_mistake(generator, &baking);
    }
    baking_free(&baking);
    return status;
}

// The source that a build for the device would compile, as if --profile had named it.
static kiln_status add_device_source(const struct arguments *arguments, struct generator *generator,
                                     struct builder *bundle)
{
    struct destination *destinations = NULL;
    struct kiln_target_list targets;
    size_t count = 0;
    kiln_status status = destinations_from(arguments, &destinations, &count);
    if (status == KILN_OK && count != 1) {
        status = KILN_INVALID("--source-only takes one --device, or none for every profile");
    }
    if (status == KILN_OK) {
        status = baking_choose_sources(&generator->source.catalog, destinations, &targets);
    }
    free(destinations);
    KILN_TRY(status);
    targets.count = 1;
    KILN_TRY(expand_once(generator, targets.items[0]));
    builder_join_targets(bundle, &generator->source, &targets);
    return KILN_OK;
}

static kiln_status take_answers(const struct arguments *arguments, struct builder *trusted,
                                struct builder *bundle)
{
    struct check check = {.device_name = option(arguments, OPTION_DEVICE),
                          .tag = option(arguments, OPTION_TAG),
                          .choices = choices_from(arguments)};
    kiln_status status = check_load(&check, trusted);
    status = status == KILN_OK ? store_answers(&check, bundle) : status;
    check_free(&check);
    return status;
}

// For a build that makes no binaries for a device of this machine.
static kiln_status take_answers_apart(const struct arguments *arguments,
                                      struct generator *generator, struct builder *bundle)
{
    const struct bake_settings settings = bake_settings_from(arguments);
    struct destination device;
    struct builder trusted = {0};
    kiln_status status = destination_for_device(option(arguments, OPTION_DEVICE), &device);
    status = status == KILN_OK ? builder_merge_declarations(&trusted, &generator->source) : status;
    status = status == KILN_OK ? build_for(generator, &device, &settings, &trusted) : status;
    status = status == KILN_OK ? take_answers(arguments, &trusted, bundle) : status;
    builder_free(&trusted);
    return status;
}

// The first device gives the answers, so a check on a later one compares with them.
static kiln_status add_binaries(const struct arguments *arguments, struct generator *generator,
                                struct builder *bundle)
{
    const struct bake_settings settings = bake_settings_from(arguments);
    const bool wants_answers = option(arguments, OPTION_ANSWERS);
    struct destination *destinations = NULL;
    size_t count = 0;
    kiln_status status = option(arguments, OPTION_SOURCE_ONLY)
                             ? KILN_OK
                             : destinations_from(arguments, &destinations, &count);
    const bool starts_here = status == KILN_OK && count > 0 && !destinations->compiler;
    if (status == KILN_OK && wants_answers && !starts_here) {
        status = take_answers_apart(arguments, generator, bundle);
    }
    for (size_t at = 0; status == KILN_OK && at < count; at++) {
        status = build_for(generator, &destinations[at], &settings, bundle);
        if (status == KILN_OK && wants_answers && starts_here && at == 0) {
            status = take_answers(arguments, bundle, bundle);
        }
    }
    free(destinations);
    return status;
}

static void add_make_path(struct buffer *text, const char *path)
{
    for (; *path; path++) {
        buffer_add_text(text, *path == '$' ? "$" : strchr(" \t#:", *path) ? "\\" : "");
        buffer_add(text, path, 1);
    }
}

static kiln_status write_depfile(const struct generator *generator, const char *output,
                                 const char *path)
{
    const struct buffer *read = &generator->files.read;
    if (strchr(output, '\n') || memchr(read->data, '\n', read->size)) {
        return KILN_INVALID("a depfile cannot name a path that holds a line break");
    }
    struct buffer text = {0};
    add_make_path(&text, output);
    buffer_add_text(&text, ":");
    for (size_t at = 0; at < read->size; at += strlen((const char *)read->data + at) + 1) {
        buffer_add_text(&text, " ");
        add_make_path(&text, (const char *)read->data + at);
    }
    buffer_add_text(&text, "\n");
    const kiln_status status = buffer_save(&text, path);
    free(text.data);
    return status;
}

static kiln_status note_unused_tables(struct generator *generator)
{
    KILN_TRY(generator_call(generator, "unused_tables", 0));
    if (*lua_tostring(generator->lua, -1)) {
        fprintf(stderr,
                "note: no device of this build matches %s; --profile uses a table on any device\n",
                lua_tostring(generator->lua, -1));
    }
    lua_pop(generator->lua, 1);
    return KILN_OK;
}

static kiln_status fill_bundle(const struct arguments *arguments, struct generator *generator,
                               struct builder *bundle)
{
    const struct bake_settings settings = bake_settings_from(arguments);
    KILN_TRY(open_manifest(arguments, generator));
    KILN_TRY(builder_check_output(option(arguments, OPTION_OUTPUT)));
    KILN_TRY(builder_merge_declarations(bundle, &generator->source));
    KILN_TRY(choices_check(&settings.choices, &bundle->catalog));
    KILN_TRY(add_binaries(arguments, generator, bundle));
    if (option(arguments, OPTION_SOURCE_ONLY) && option(arguments, OPTION_DEVICE)) {
        KILN_TRY(add_device_source(arguments, generator, bundle));
    } else if (option(arguments, OPTION_SOURCE_ONLY) || option(arguments, OPTION_WITH_SOURCE)) {
        for (uint32_t target = 0; target < generator->source.catalog.count[KILN_TARGETS];
             target++) {
            KILN_TRY(expand_once(generator, target));
        }
        builder_merge_targets(bundle, &generator->source, KILN_TARGET_SOURCE);
    }
    KILN_TRY(option(arguments, OPTION_SOURCE_ONLY) ? try_expressions(generator, &settings)
                                                   : KILN_OK);
    report_general_nodes(bundle, &settings.choices);
    return note_unused_tables(generator);
}

static kiln_status build(const struct arguments *arguments)
{
    static const enum option_id needs_binaries[] = {OPTION_WITH_SOURCE, OPTION_TARGET, OPTION_TAG,
                                                    OPTION_CHECK};
    for (size_t at = 0; option(arguments, OPTION_SOURCE_ONLY) && at < KILN_COUNT(needs_binaries);
         at++) {
        if (option(arguments, needs_binaries[at])) {
            usage_error("--source-only makes no binaries, so it does not go with --%s",
                        option_name(needs_binaries[at]));
        }
    }
    const char *output = option(arguments, OPTION_OUTPUT);
    struct generator generator = {0};
    struct builder bundle = {0};
    kiln_status status = fill_bundle(arguments, &generator, &bundle);
    protect_inputs(arguments, &generator); // Templates are read only as they are needed.
    if (status == KILN_OK && option(arguments, OPTION_DEPFILE)) {
        status = write_depfile(&generator, output, option(arguments, OPTION_DEPFILE));
    }
    status = status == KILN_OK ? builder_save(&bundle, output) : status;
    builder_free(&bundle);
    generator_close(&generator);
    return status;
}

const struct command build_command = {
    .name = "build",
    .synopsis = "MANIFEST -o app.kiln",
    .summary =
        "Generate and compile a manifest's kernels. With -o NAME.c, write C source to link in.",
    .least_operands = 1,
    .most_operands = 1,
    .many_devices = true,
    .options = OPTIONS(OPTION_OUTPUT, OPTION_DEVICE, OPTION_TARGET, OPTION_PROFILE, OPTION_TUNING,
                       OPTION_WITH_SOURCE, OPTION_SOURCE_ONLY, OPTION_TAG, OPTION_CHECK,
                       OPTION_CALLS, OPTION_ANSWERS, OPTION_PROBE, OPTION_STRICT, OPTION_JOBS,
                       OPTION_CACHE, OPTION_NO_CACHE, OPTION_DEPFILE, OPTION_TEMPLATES),
    .run = build,
};
