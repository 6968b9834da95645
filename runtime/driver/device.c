#include "driver/device.h"

#include "base/object.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NO_PLATFORM = -1001, // CL_PLATFORM_NOT_FOUND_KHR
    MAX_PLATFORMS = 32,
};

static kiln_status list_platforms(cl_platform_id *platforms, cl_uint *count)
{
    *count = 0;
    const cl_int code = CL(GetPlatformIDs)(MAX_PLATFORMS, platforms, count);
    *count = *count < MAX_PLATFORMS ? *count : MAX_PLATFORMS;
    return code == NO_PLATFORM ? KILN_OK : kiln_cl_status(code, "clGetPlatformIDs");
}

static kiln_status list_locked(cl_device_id *ids, size_t *count)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    KILN_TRY(list_platforms(platforms, &platform_count));
    for (cl_uint at = 0; at < platform_count; at++) {
        // A platform with no devices is normal, and a broken one must not hide the others.
        const cl_uint room = (cl_uint)(KILN_MAX_DEVICES - *count);
        cl_uint found = 0;
        if (CL(GetDeviceIDs)(platforms[at], CL_DEVICE_TYPE_ALL, room, ids + *count, &found) == 0) {
            *count += found < room ? found : room;
        }
    }
    return KILN_OK;
}

kiln_status kiln_device_list(cl_device_id *ids, size_t *count)
{
    // Drivers start up in these calls, and not all of them do so safely from two threads.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *count = 0;
    KILN_TRY(kiln_cl_load());
    pthread_mutex_lock(&lock);
    const kiln_status status = list_locked(ids, count);
    pthread_mutex_unlock(&lock);
    return status;
}

static bool passes(const kiln_context_options *options, size_t index, const kiln_device_info *info)
{
    const char *name = options->device_name;
    return (options->device_kind == KILN_DEVICE_ANY || options->device_kind == info->kind) &&
           (options->device_index < 0 || (size_t)options->device_index == index) &&
           (!name || kiln_holds_word(info->name, name) ||
            kiln_holds_word(info->platform_name, name) ||
            kiln_holds_word(info->platform_version, name));
}

// PoCL offers no device if it cannot make its cache folder.
static void add_pocl_advice(struct kiln_text *text)
{
    const char *own = getenv("POCL_CACHE_DIR");
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    kiln_text_add(text,
                  ", perhaps because it cannot write its cache folder, %s%s (set POCL_CACHE_DIR)",
                  own      ? own
                  : caches ? caches
                  : home   ? home
                           : "/tmp",
                  own               ? ""
                  : caches || !home ? "/pocl"
                                    : "/.cache/pocl");
}

static kiln_status explain_no_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    char causes[1500] = "";
    struct kiln_text text = {causes, sizeof causes, 0};
    KILN_TRY(list_platforms(platforms, &count));
    for (cl_uint at = 0; at < count; at++) {
        char name[256] = "";
        CL(GetPlatformInfo)(platforms[at], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        kiln_text_add(&text, "; the platform \"%s\" has none", name);
        if (strcmp(name, "Portable Computing Language") == 0) {
            add_pocl_advice(&text);
        }
    }
    return KILN_FAIL(KILN_NO_DEVICE, "no OpenCL device was found%s",
                     count ? causes : "; install your GPU's driver, or PoCL for the CPU");
}

static kiln_status none_passes(const kiln_context_options *options, size_t count)
{
    static const char *const kinds[] = {"", " of kind cpu", " of kind gpu", " of kind other"};
    if (count == 0) {
        return explain_no_device();
    }
    char index[32] = "";
    if (options->device_index >= 0) {
        snprintf(index, sizeof index, " with index %d", options->device_index);
    }
    return KILN_FAIL(KILN_NO_DEVICE,
                     "no OpenCL device%s%s%s%s is among the %zu that `kiln devices` lists",
                     kinds[options->device_kind], index, options->device_name ? " named " : "",
                     options->device_name ? options->device_name : "", count);
}

kiln_status kiln_device_choose(const kiln_context_options *options, kiln_device_rating rate,
                               struct kiln_device *chosen)
{
    if ((unsigned)options->device_kind > KILN_DEVICE_OTHER) {
        return KILN_INVALID("unknown device kind %d", (int)options->device_kind);
    }
    cl_device_id ids[KILN_MAX_DEVICES];
    size_t count = 0;
    KILN_TRY(kiln_device_list(ids, &count));
    int best = -1;
    kiln_status failure = KILN_OK;
    for (size_t index = 0; index < count; index++) {
        struct kiln_device device;
        // One device that cannot be described must not hide the others.
        const kiln_status status = kiln_device_describe(ids[index], &device);
        if (status != KILN_OK &&
            (options->device_index < 0 || (size_t)options->device_index == index)) {
            failure =
                KILN_FAIL(status, "OpenCL device %zu cannot be used: %s", index, kiln_last_error());
        }
        if (status != KILN_OK || !passes(options, index, &device.info)) {
            continue;
        }
        if (kiln_device_check_usable(&device) != KILN_OK) {
            failure = KILN_UNSUPPORTED;
            continue;
        }
        const int rating =
            2 * (rate ? rate(&device, options) : 0) + (device.info.kind == KILN_DEVICE_GPU);
        if (rating > best) {
            best = rating;
            *chosen = device;
        }
    }
    return best >= 0 ? KILN_OK : failure != KILN_OK ? failure : none_passes(options, count);
}

kiln_status kiln_device_open(const struct kiln_device *device, cl_context *context)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    *context = CL(CreateContext)(properties, 1, &device->id, NULL, NULL, &code);
    return kiln_cl_status(code, "clCreateContext");
}

kiln_status kiln_device_count(size_t *count)
{
    KILN_TRY(kiln_check_pointer(count, "the result pointer"));
    cl_device_id ids[KILN_MAX_DEVICES];
    const kiln_status status = kiln_device_list(ids, count);
    return status == KILN_NO_DEVICE ? KILN_OK : status;
}

kiln_status kiln_device_get_info(size_t index, kiln_device_info *info, size_t info_size)
{
    cl_device_id ids[KILN_MAX_DEVICES];
    size_t count = 0;
    struct kiln_device device;
    KILN_TRY(kiln_check_pointer(info, "the result pointer"));
    KILN_TRY(kiln_device_list(ids, &count));
    if (index >= count) {
        return KILN_FAIL(KILN_NO_DEVICE, "there is no OpenCL device %zu; the count is %zu", index,
                         count);
    }
    KILN_TRY(kiln_device_describe(ids[index], &device));
    return kiln_write_struct(info, info_size, &device.info, sizeof device.info,
                             KILN_SIZE_THROUGH(kiln_device_info, platform_version));
}
