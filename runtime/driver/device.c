#include "driver/device.h"

#include "base/object.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NO_PLATFORM = -1001, // CL_PLATFORM_NOT_FOUND_KHR
    NVIDIA_MAJOR = 0x4000,
    NVIDIA_MINOR = 0x4001,
    INTEL_IP_VERSION = 0x4250,
    MAX_PLATFORMS = 32,
    MAX_DIMENSIONS = 16,
};

static kiln_status list_locked(cl_device_id *ids, size_t *count)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int code = CL(GetPlatformIDs)(MAX_PLATFORMS, platforms, &platform_count);
    if (code == NO_PLATFORM) {
        return KILN_OK;
    }
    KILN_TRY(kiln_cl_status(code, "clGetPlatformIDs"));
    for (cl_uint at = 0; at < platform_count && at < MAX_PLATFORMS; at++) {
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

#define QUERY(key, into) KILN_TRY(CL_CHECKED(GetDeviceInfo, id, key, sizeof(into), &(into), NULL))

// Offline binaries are matched against this name. Other vendors' devices get none.
static kiln_status describe_architecture(struct kiln_device *device)
{
    cl_device_id id = device->id;
    cl_uint vendor = 0;
    cl_uint major = 0;
    cl_uint minor = 0;
    QUERY(CL_DEVICE_VENDOR_ID, vendor);
    if (device->info.kind != KILN_DEVICE_GPU) {
        return KILN_OK;
    }
    if (vendor == 0x10de && CL(GetDeviceInfo)(id, NVIDIA_MAJOR, sizeof major, &major, NULL) == 0) {
        QUERY(NVIDIA_MINOR, minor);
        snprintf(device->architecture, sizeof device->architecture, "nvidia:sm_%u%u", major, minor);
    } else if (vendor == 0x8086 &&
               CL(GetDeviceInfo)(id, INTEL_IP_VERSION, sizeof major, &major, NULL) == 0) {
        snprintf(device->architecture, sizeof device->architecture, "intel:%u.%u.%u", major >> 22,
                 major >> 14 & 0xff, major & 0x3f);
    }
    return KILN_OK;
}

static kiln_status describe_names(struct kiln_device *device)
{
    cl_device_id id = device->id;
    kiln_device_info *info = &device->info;
    QUERY(CL_DEVICE_NAME, info->name);
    QUERY(CL_DEVICE_VENDOR, info->vendor);
    QUERY(CL_DEVICE_VERSION, info->device_version);
    QUERY(CL_DRIVER_VERSION, info->driver_version);
    KILN_TRY(CL_CHECKED(GetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                        &device->platform, NULL));
    KILN_TRY(CL_CHECKED(GetPlatformInfo, device->platform, CL_PLATFORM_NAME,
                        sizeof info->platform_name, info->platform_name, NULL));
    return CL_CHECKED(GetPlatformInfo, device->platform, CL_PLATFORM_VERSION,
                      sizeof info->platform_version, info->platform_version, NULL);
}

kiln_status kiln_device_describe(cl_device_id id, struct kiln_device *device)
{
    *device = (struct kiln_device){.id = id};
    kiln_device_info *info = &device->info;
    cl_device_type type = 0;
    cl_device_fp_config single = 0;
    cl_uint f64_lanes = 0;
    size_t group = 0;
    size_t dimensions[MAX_DIMENSIONS] = {0};
    KILN_TRY(describe_names(device));
    QUERY(CL_DEVICE_TYPE, type);
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes);
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_tensor_bytes);
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group);
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions);
    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, single);
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, f64_lanes);
    info->kind = type & CL_DEVICE_TYPE_GPU   ? KILN_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? KILN_DEVICE_CPU
                                             : KILN_DEVICE_OTHER;
    info->max_group_size = (uint32_t)(group < dimensions[0] ? group : dimensions[0]);
    info->has_f64 = f64_lanes > 0;
    device->exact_division = single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return describe_architecture(device);
}

static bool passes(const kiln_context_options *options, size_t index, const kiln_device_info *info)
{
    const char *name = options->device_name;
    return (options->device_kind == KILN_DEVICE_ANY || options->device_kind == info->kind) &&
           (options->device_index < 0 || (size_t)options->device_index == index) &&
           (!name || strcasestr(info->name, name) || strcasestr(info->platform_name, name) ||
            strcasestr(info->platform_version, name));
}

static kiln_status none_passes(const kiln_context_options *options, size_t count)
{
    static const char *const kinds[] = {"", " of kind cpu", " of kind gpu", " of kind other"};
    if (count == 0) {
        return KILN_FAIL(
            KILN_NO_DEVICE,
            "no OpenCL device was found; install your GPU's driver, or PoCL for the CPU");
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
