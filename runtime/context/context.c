#include "context/context.h"

#include <stdlib.h>

enum { MOST_ADDED_BUNDLES = 1024 };

static kiln_status read_options(const kiln_context_options *given, kiln_context_options *options)
{
    *options = kiln_context_options_make();
    KILN_TRY(kiln_read_struct(options, sizeof *options, given,
                              KILN_SIZE_THROUGH(kiln_context_options, max_launch_elements),
                              "kiln_context_options"));
    for (size_t at = 0; at < options->bundle_count; at++) {
        KILN_TRY(kiln_check_pointer(options->bundles, "the list of bundles"));
        KILN_TRY(kiln_check_handle(options->bundles[at], KILN_KIND_BUNDLE));
    }
    if (options->bake_folder && *options->bake_folder == 0) {
        return KILN_INVALID("the bake folder's name is empty");
    }
    options->bake_folder_bytes =
        options->bake_folder_bytes ? options->bake_folder_bytes : 256 << 20;
    return KILN_OK;
}

// Binaries beat source that may be baked, which beats a bundle that does not serve at all.
static int rate_device(const struct kiln_device *device, const void *user)
{
    const kiln_context_options *options = user;
    const struct kiln_identity identity = kiln_identity_of(device, options->tag);
    int rating = 2;
    for (size_t at = 0; at < options->bundle_count; at++) {
        const struct kiln_catalog *catalog = &options->bundles[at]->catalog;
        if (kiln_identity_targets(catalog, KILN_TARGET_BINARY, &identity).count == 0) {
            rating = rating > 0 && options->bake_folder &&
                     kiln_identity_targets(catalog, KILN_TARGET_SOURCE, &identity).count > 0;
        }
    }
    return rating;
}

static uint64_t launch_limit(uint64_t asked, const struct kiln_device *device)
{
    if (asked == 0) {
        return device->is_integrated_gpu ? KILN_INTEGRATED_LAUNCH : KILN_MAX_LAUNCH;
    }
    return asked < KILN_MIN_LAUNCH   ? KILN_MIN_LAUNCH
           : asked > KILN_MAX_LAUNCH ? KILN_MAX_LAUNCH
                                     : asked;
}

static kiln_status populate(kiln_context *context, const kiln_context_options *options,
                            cl_context adopted)
{
    context->options = *options;
    context->options.max_launch_elements =
        launch_limit(options->max_launch_elements, &context->device);
    context->options.bundles = NULL;
    context->options.device_name = NULL;
    context->options.tag = strdup(options->tag ? options->tag : "");
    context->options.bake_folder = options->bake_folder ? strdup(options->bake_folder) : NULL;
    context->bundle_capacity = 2 * (options->bundle_count + MOST_ADDED_BUNDLES);
    context->bundles = calloc(context->bundle_capacity, sizeof *context->bundles);
    if (!context->options.tag || !context->bundles ||
        (options->bake_folder && !context->options.bake_folder)) {
        return KILN_NO_MEMORY();
    }
    for (size_t at = 0; at < options->bundle_count; at++) {
        KILN_TRY(kiln_loaded_open(context, options->bundles[at]));
    }
    if (adopted) {
        KILN_TRY(CL_CHECKED(RetainContext, adopted));
        context->handle = adopted;
    } else {
        KILN_TRY(kiln_device_open(&context->device, &context->handle));
    }
    return kiln_queue_open(context, NULL, &context->default_queue);
}

static kiln_status create(const kiln_context_options *options, const struct kiln_device *device,
                          cl_context adopted, kiln_context **result)
{
    kiln_context *context = kiln_object_new(KILN_KIND_CONTEXT, sizeof *context);
    if (!context) {
        return KILN_NO_MEMORY();
    }
    context->device = *device;
    pthread_mutex_init(&context->load_lock, NULL);
    pthread_mutex_init(&context->spares_lock, NULL);
    pthread_mutex_init(&context->queues_lock, NULL);
    pthread_mutex_init(&context->reports_lock, NULL);
    pthread_mutex_init(&context->launches.lock, NULL);
    const kiln_status status = populate(context, options, adopted);
    if (status != KILN_OK) {
        kiln_context_release(context);
        return status;
    }
    *result = context;
    return KILN_OK;
}

kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **context)
{
    kiln_context_options checked;
    struct kiln_device device;
    KILN_BEGIN_CREATE(context);
    KILN_TRY(read_options(options, &checked));
    KILN_TRY(kiln_device_choose(&checked, rate_device, &device));
    return create(&checked, &device, NULL, context);
}

kiln_status kiln_context_from_cl(const kiln_context_options *options, cl_context handle,
                                 cl_device_id device, kiln_context **context)
{
    kiln_context_options checked;
    struct kiln_device described;
    cl_device_id members[KILN_MAX_DEVICES] = {0};
    KILN_BEGIN_CREATE(context);
    KILN_TRY(read_options(options, &checked));
    KILN_TRY(kiln_check_pointer(handle, "the cl_context"));
    KILN_TRY(kiln_check_pointer(device, "the cl_device_id"));
    KILN_TRY(kiln_cl_load());
    KILN_TRY(CL_CHECKED(GetContextInfo, handle, CL_CONTEXT_DEVICES, sizeof members, members, NULL));
    for (size_t at = 0; at < KILN_MAX_DEVICES; at++) {
        if (members[at] == device) {
            KILN_TRY(kiln_device_describe(device, &described));
            KILN_TRY(kiln_device_check_usable(&described));
            return create(&checked, &described, handle, context);
        }
    }
    return KILN_INVALID("the device is not one of the cl_context's");
}

kiln_status kiln_context_open(const char *bundle_path, kiln_context **context)
{
    kiln_bundle *bundle = NULL;
    KILN_BEGIN_CREATE(context);
    KILN_TRY(kiln_bundle_open(bundle_path, &bundle));
    kiln_context_options options = kiln_context_options_make();
    options.bundles = &bundle;
    options.bundle_count = 1;
    const kiln_status status = kiln_context_create(&options, context);
    kiln_bundle_destroy(bundle);
    return status;
}

kiln_status kiln_context_add_bundle(kiln_context *context, kiln_bundle *bundle)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_handle(bundle, KILN_KIND_BUNDLE));
    pthread_mutex_lock(&context->load_lock);
    const kiln_status status =
        context->bundle_count + 2 <= context->bundle_capacity
            ? kiln_loaded_open(context, bundle)
            : KILN_FAIL(KILN_INVALID_STATE, "the context has its limit of bundles; merge some");
    pthread_mutex_unlock(&context->load_lock);
    return status;
}

void kiln_context_release(kiln_context *context)
{
    if (!kiln_release(context)) {
        return;
    }
    if (context->default_queue) {
        kiln_queue_close(context->default_queue);
    }
    kiln_launches_free(&context->launches);
    for (size_t at = 0; at < context->bundle_count; at++) {
        kiln_loaded_close(&context->bundles[at]);
    }
    if (context->handle) {
        CL(ReleaseContext)(context->handle);
    }
    pthread_mutex_destroy(&context->load_lock);
    pthread_mutex_destroy(&context->spares_lock);
    pthread_mutex_destroy(&context->queues_lock);
    pthread_mutex_destroy(&context->reports_lock);
    free(context->bundles);
    free((char *)context->options.tag);
    free((char *)context->options.bake_folder);
    kiln_object_free(context);
}

kiln_status kiln_context_destroy(kiln_context *context)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    kiln_context_release(context);
    return KILN_OK;
}

kiln_status kiln_context_get_device(const kiln_context *context, kiln_device_info *info,
                                    size_t info_size)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    return kiln_write_struct(info, info_size, &context->device.info, sizeof context->device.info,
                             KILN_SIZE_THROUGH(kiln_device_info, platform_version));
}

kiln_status kiln_context_get_cl(const kiln_context *context, cl_context *handle,
                                cl_device_id *device)
{
    KILN_TRY(kiln_check_handle(context, KILN_KIND_CONTEXT));
    KILN_TRY(kiln_check_pointer(handle, "the result pointer"));
    KILN_TRY(kiln_check_pointer(device, "the result pointer"));
    *handle = context->handle;
    *device = context->device.id;
    return KILN_OK;
}
