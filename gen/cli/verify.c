#include "cli/commands.h"
#include "context/context.h"
#include "support/device_filter.h"
#include "support/progress.h"

#include <stdio.h>
#include <stdlib.h>

static kiln_status check_blobs(const kiln_bundle *bundle, bool *has_binaries)
{
    const struct kiln_catalog *catalog = &bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_PROGRAMS]; at++) {
        struct kiln_bytes content;
        KILN_TRY(kiln_bundle_read_program(bundle, &catalog->programs[at], &content));
        free(content.data);
        *has_binaries = *has_binaries ||
                        catalog->targets[catalog->programs[at].target].kind == KILN_TARGET_BINARY;
    }
    for (uint32_t at = 0; at < catalog->count[KILN_PIECES]; at++) {
        struct kiln_bytes content;
        KILN_TRY(kiln_bundle_read_piece(bundle, &catalog->pieces[at], &content));
        free(content.data);
    }
    printf("%s: the checksums of the index%s and of %u programs match\n", bundle->name,
           catalog->count[KILN_PIECES] ? ", of the weights" : "", catalog->count[KILN_PROGRAMS]);
    return KILN_OK;
}

static kiln_status load_kernels(kiln_context *context)
{
    const struct kiln_loaded_bundle *loaded = context->bundles;
    const struct kiln_catalog *catalog = &loaded->bundle->catalog;
    size_t kernel_count = 0;
    for (uint32_t at = 0; at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *record = &catalog->kernels[at];
        cl_program program = NULL;
        cl_kernel kernel = NULL;
        if (kiln_catalog_best_kernel(catalog, &loaded->targets, record->name) != record) {
            continue;
        }
        progress_show("loading", at, catalog->count[KILN_KERNELS]);
        KILN_TRY(kiln_loaded_program(context, loaded, record->program, &program));
        if (kiln_loaded_take_kernel(context, loaded, record, &kernel) != KILN_OK) {
            return KILN_FAIL(KILN_DRIVER_ERROR, "cannot load kernel %s: %s", record->name,
                             kiln_last_error());
        }
        kiln_loaded_return_kernel(context, loaded, record, kernel);
        kernel_count++;
    }
    progress_clear();
    printf("%s: all %zu kernels load on %s\n", loaded->bundle->name, kernel_count,
           context->device.info.name);
    return KILN_OK;
}

static kiln_status verify(const struct arguments *arguments)
{
    kiln_bundle *bundle = NULL;
    kiln_context *context = NULL;
    bool has_binaries = false;
    KILN_TRY(kiln_bundle_open(arguments->operands[0], &bundle));
    kiln_status status = check_blobs(bundle, &has_binaries);
    if (status == KILN_OK && !has_binaries) {
        printf("%s: it holds only source, so there is nothing to load\n", bundle->name);
    } else if (status == KILN_OK) {
        kiln_context_options options = kiln_context_options_make();
        select_device(option(arguments, OPTION_DEVICE), &options);
        options.bundles = &bundle;
        options.bundle_count = 1;
        options.tag = option(arguments, OPTION_TAG);
        status = kiln_context_create(&options, &context);
    }
    if (context) {
        status = load_kernels(context);
        progress_clear();
        kiln_context_destroy(context);
    }
    kiln_bundle_destroy(bundle);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .synopsis = "app.kiln",
    .summary = "Check every checksum, then load every kernel on this machine's device.",
    .least_operands = 1,
    .most_operands = 1,
    .options = OPTIONS(OPTION_DEVICE, OPTION_TAG),
    .run = verify,
};
