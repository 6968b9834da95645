#include "support/fixture.h"

#include <kiln/opencl.h>

test_fixture fixture;

void open_bundles(void)
{
    const path_list list = setting_bundles();
    for (size_t i = 0; i < list.count; i++) {
        OK(kiln_bundle_open(list.paths[i], &fixture.bundles[fixture.bundle_count++]));
    }
}

kiln_context_options fixture_options(void)
{
    kiln_context_options options = kiln_context_options_make();
    options.device_name = setting_device();
    options.bundles = fixture.bundles;
    options.bundle_count = fixture.bundle_count;
    return options;
}

const kiln_bundle *default_bundle(void)
{
    return fixture.bundles[fixture.bundle_count - 1];
}

static bool divides_exactly(const kiln_context *context)
{
    cl_context handle = NULL;
    cl_device_id device = NULL;
    cl_device_fp_config config = 0;
    OK(kiln_context_get_cl(context, &handle, &device));
    cr_assert(clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, NULL) ==
              CL_SUCCESS);
    return config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}

void use_context(const kiln_context_options *options)
{
    if (fixture.context) {
        OK(kiln_context_destroy(fixture.context));
    }
    OK(kiln_context_create(options, &fixture.context));
    OK(kiln_context_get_queue(fixture.context, &fixture.queue));
    fixture.exact_division = divides_exactly(fixture.context);
}

void open_device(void)
{
    open_bundles();
    const kiln_context_options options = fixture_options();
    use_context(&options);
}

void close_fixture(void)
{
    if (fixture.context) {
        OK(kiln_context_destroy(fixture.context));
    }
    for (size_t i = 0; i < fixture.bundle_count; i++) {
        OK(kiln_bundle_destroy(fixture.bundles[i]));
    }
    fixture = (test_fixture){0};
}

void require_ok(kiln_status status, const char *call, const char *file, int line)
{
    cr_assert(status == KILN_OK, "%s:%d: %s: %s", file, line, call, kiln_last_error());
}

void expect_failure(kiln_status status, kiln_status expected, const char *words, const char *call,
                    const char *file, int line)
{
    const char *message = status == KILN_OK ? "" : kiln_last_error();
    cr_expect(status == expected && *message && strstr(message, words),
              "%s:%d: %s gave status %d \"%s\", not status %d \"%s\"", file, line, call, status,
              message, expected, words);
}
