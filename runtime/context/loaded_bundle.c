// Loads a bundle's programs on first use: from its binaries or, with consent, from its source.
#include "context/context.h"

#include "bake/store.h"
#include "base/text.h"
#include "engines/table.h"

#include <stdlib.h>

// Close it even after a failure.
static kiln_status open_loaded(const kiln_context *context, struct kiln_loaded_bundle *loaded,
                               kiln_bundle *bundle, const struct kiln_target_list *targets,
                               const char *mismatch)
{
    const uint32_t *count = bundle->catalog.count;
    kiln_retain(bundle);
    *loaded = (struct kiln_loaded_bundle){
        .bundle = bundle,
        .targets = *targets,
        .mismatch = mismatch ? strdup(mismatch) : NULL,
        .programs = calloc(count[KILN_PROGRAMS] + 1, sizeof(cl_program)),
        .groups = calloc(count[KILN_PROGRAMS] + 1, sizeof(atomic_uint)),
        .spares = calloc(count[KILN_KERNELS] + 1, sizeof(struct kiln_spares)),
        .used_kernels = calloc(count[KILN_KERNELS] + 1, sizeof(atomic_bool)),
        .used_signatures = calloc(count[KILN_SIGNATURES] + 1, sizeof(atomic_bool)),
        .used_pipelines = calloc(count[KILN_PIPELINES] + 1, sizeof(atomic_bool)),
        .weights = kiln_weights_new(&bundle->catalog),
    };
    if ((mismatch && !loaded->mismatch) || !loaded->programs || !loaded->groups ||
        !loaded->spares || !loaded->used_kernels || !loaded->used_signatures ||
        !loaded->used_pipelines || !loaded->weights) {
        return KILN_NO_MEMORY();
    }
    for (uint32_t at = 0; at < count[KILN_PROGRAMS]; at++) {
        const struct kiln_program *program = &bundle->catalog.programs[at];
        const bool is_emulated = kiln_device_would_emulate(&context->device, program->options);
        atomic_init(&loaded->groups[at], is_emulated ? 0 : program->group);
    }
    return KILN_OK;
}

// Either list of targets may be null. The count rises last, once the new entries are whole.
static kiln_status add_loaded(kiln_context *context, kiln_bundle *bundle,
                              const struct kiln_target_list *binaries,
                              const struct kiln_target_list *source, const char *mismatch)
{
    struct kiln_loaded_bundle *added = &context->bundles[context->bundle_count];
    size_t count = 0;
    kiln_status status =
        binaries ? open_loaded(context, &added[count++], bundle, binaries, NULL) : KILN_OK;
    if (status == KILN_OK && source) {
        status = open_loaded(context, &added[count++], bundle, source, mismatch);
    }
    while (status != KILN_OK && count > 0) {
        kiln_loaded_close(&added[--count]);
    }
    context->bundle_count += count;
    return status;
}

kiln_status kiln_loaded_open(kiln_context *context, kiln_bundle *bundle)
{
    const struct kiln_identity identity = kiln_identity_of(&context->device, context->options.tag);
    const struct kiln_target_list binaries =
        kiln_identity_targets(&bundle->catalog, KILN_TARGET_BINARY, &identity);
    const struct kiln_target_list source =
        kiln_identity_targets(&bundle->catalog, KILN_TARGET_SOURCE, &identity);
    const bool may_bake = source.count > 0 && context->options.bake_folder;
    const char *mismatch = "the bundle's binaries lack its op";
    if (binaries.count == 0) {
        kiln_identity_explain(bundle, &identity);
        mismatch = kiln_last_error();
    }
    if (binaries.count > 0 || may_bake) {
        return add_loaded(context, bundle, binaries.count > 0 ? &binaries : NULL,
                          may_bake ? &source : NULL, mismatch);
    }
    return KILN_FAIL(
        KILN_WRONG_DEVICE, "%s; %s", kiln_last_error(),
        source.count > 0 ? "run `kiln bake` on it here, or name a bake folder"
        : context->options.bake_folder
            ? "it holds no source to bake, so build or bake it again with --with-source"
            : "build it again for this device");
}

void kiln_loaded_close(struct kiln_loaded_bundle *loaded)
{
    for (uint32_t at = 0; loaded->spares && at < loaded->bundle->catalog.count[KILN_KERNELS];
         at++) {
        struct kiln_spares *spares = &loaded->spares[at];
        while (spares->count > 0) {
            CL(ReleaseKernel)(spares->handles[--spares->count]);
        }
        free(spares->handles);
    }
    for (uint32_t at = 0; loaded->programs && at < loaded->bundle->catalog.count[KILN_PROGRAMS];
         at++) {
        if (loaded->programs[at]) {
            CL(ReleaseProgram)(loaded->programs[at]);
        }
    }
    kiln_weights_free(loaded->weights, &loaded->bundle->catalog);
    free(loaded->used_pipelines);
    free(loaded->programs);
    free(loaded->groups);
    free(loaded->spares);
    free(loaded->used_kernels);
    free(loaded->used_signatures);
    free(loaded->mismatch);
    kiln_bundle_destroy(loaded->bundle);
}

// A folder that cannot be written costs only a bake in the next process too.
static void keep_and_report(const kiln_context *context, const struct kiln_loaded_bundle *loaded,
                            const char *name, struct kiln_digest key,
                            const struct kiln_baked *baked)
{
    const kiln_context_options *options = &context->options;
    char message[4096];
    struct kiln_text text = {message, sizeof message, 0};
    if (baked->group == 0) {
        kiln_text_add(&text, "left out the fast program %s, so its calls run more slowly: %.2000s",
                      name, kiln_last_error());
    } else {
        kiln_text_add(&text, "baked program %s from source, because %s", name, loaded->mismatch);
    }
    const bool kept =
        kiln_store_put(options->bake_folder, options->bake_folder_bytes, key, baked) == KILN_OK;
    kiln_store_trim(options->bake_folder, options->bake_folder_bytes);
    kiln_text_add(&text, "; %s%s", kept ? "it is kept in " : "it was not kept: ",
                  kept ? options->bake_folder : kiln_last_error());
    if (options->on_bake) {
        options->on_bake(options->on_bake_user, message);
    }
}

// The folder remembers a fast program that fails, so that no later process compiles it again.
static kiln_status bake_or_leave_out(kiln_context *context, const struct kiln_catalog *catalog,
                                     uint32_t program, const char *source, struct kiln_baked *baked)
{
    const kiln_status status =
        kiln_bake(context->handle, &context->device, catalog, program, source, baked);
    if ((status != KILN_COMPILE_ERROR && status != KILN_UNSUPPORTED) ||
        !kiln_program_is_dispensable(catalog, program)) {
        return status;
    }
    *baked =
        (struct kiln_baked){.blob = {.stored_size = 1, .size = 1, .checksum = kiln_checksum("", 1)},
                            .stored = calloc(1, 1)};
    return baked->stored ? KILN_OK : KILN_NO_MEMORY();
}

// Replaces the source in `content` with its binary.
static kiln_status bake_or_recall(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                  uint32_t program, struct kiln_bytes *content)
{
    const struct kiln_catalog *catalog = &loaded->bundle->catalog;
    const struct kiln_program *record = &catalog->programs[program];
    const struct kiln_identity identity = kiln_identity_of(&context->device, context->options.tag);
    const char *source = (const char *)content->data;
    const struct kiln_digest key =
        kiln_bake_key(&identity, record, context->device.info.max_group_size, source);
    struct kiln_baked baked;
    if (!kiln_store_get(context->options.bake_folder, key, &baked)) {
        KILN_TRY(bake_or_leave_out(context, catalog, program, source, &baked));
        keep_and_report(context, loaded, record->name, key, &baked);
    }
    atomic_store(&loaded->groups[program], baked.group);
    free(content->data);
    const kiln_status status = kiln_blob_unpack(&baked.blob, baked.stored, content);
    free(baked.stored);
    return status;
}

static kiln_status load(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                        uint32_t program)
{
    const struct kiln_program *record = &loaded->bundle->catalog.programs[program];
    struct kiln_bytes content;
    KILN_TRY(kiln_bundle_read_program(loaded->bundle, record, &content));
    kiln_status status =
        loaded->mismatch ? bake_or_recall(context, loaded, program, &content) : KILN_OK;
    if (status == KILN_OK && atomic_load(&loaded->groups[program]) > 0) {
        status = kiln_program_load(context->handle, &context->device, content, record->options,
                                   &loaded->programs[program]);
    }
    free(content.data);
    if (status != KILN_OK) {
        kiln_set_error("cannot load program %s of %s: %s", record->name, loaded->bundle->name,
                       kiln_last_error());
    }
    return status;
}

kiln_status kiln_loaded_program(kiln_context *context, const struct kiln_loaded_bundle *loaded,
                                uint32_t program, cl_program *handle)
{
    pthread_mutex_lock(&context->load_lock);
    const bool is_settled = loaded->programs[program] || atomic_load(&loaded->groups[program]) == 0;
    const kiln_status status = is_settled ? KILN_OK : load(context, loaded, program);
    *handle = loaded->programs[program];
    pthread_mutex_unlock(&context->load_lock);
    return status;
}
