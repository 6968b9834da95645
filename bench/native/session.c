// The device, its Kiln context and the latest error.
#include "bench.h"

#include <stdio.h>

bench_session session;

static char message[1024];

const char *bench_error(void)
{
    return message;
}

bool check_kiln(kiln_status status)
{
    if (status != KILN_OK) {
        (void)snprintf(message, sizeof message, "%s", kiln_last_error());
    }
    return status == KILN_OK;
}

bool check_cl(cl_int status, const char *call)
{
    if (status != CL_SUCCESS) {
        (void)snprintf(message, sizeof message, "%s failed with OpenCL error %d", call, status);
    }
    return status == CL_SUCCESS;
}

// Replaces the session's context, on the same OpenCL context if there is one already.
static bool start(kiln_context_options options, const char *bundle_path)
{
    kiln_bundle *bundle = NULL;
    if (bundle_path && !check_kiln(kiln_bundle_open(bundle_path, &bundle))) {
        return false;
    }
    options.bundles = &bundle;
    options.bundle_count = bundle ? 1 : 0;

    kiln_context *old = session.context;
    bool made = check_kiln(old ? kiln_context_from_cl(&options, session.driver_context,
                                                      session.driver_device, &session.context)
                               : kiln_context_create(&options, &session.context));
    if (bundle) {
        kiln_bundle_destroy(bundle);
    }
    if (old) {
        kiln_context_destroy(old);
    }
    return made && check_kiln(kiln_context_get_queue(session.context, &session.queue)) &&
           check_kiln(kiln_queue_get_cl(session.queue, &session.driver_queue)) &&
           check_kiln(kiln_context_get_cl(session.context, &session.driver_context,
                                          &session.driver_device));
}

bool bench_open(const char *bundle_path, kiln_device_kind kind, int32_t index, const char *name)
{
    kiln_context_options options = kiln_context_options_make();
    options.device_kind = kind;
    options.device_index = index;
    options.device_name = name;
    return start(options, bundle_path);
}

bool bench_load(const char *bundle_path)
{
    return start(kiln_context_options_make(), bundle_path);
}

bool bench_device(kiln_device_info *info, size_t info_size)
{
    return check_kiln(kiln_context_get_device(session.context, info, info_size));
}
