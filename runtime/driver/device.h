#ifndef KILN_DRIVER_DEVICE_H
#define KILN_DRIVER_DEVICE_H

#include "base/processor.h"
#include "driver/opencl.h"

#include <kiln/context.h>
#include <stdbool.h>

enum { KILN_MAX_DEVICES = 64, KILN_FIRST_WITH_DP4A = 61 };

#define KILN_EXACT_DIVISION " -cl-fp32-correctly-rounded-divide-sqrt"

struct kiln_device {
    cl_device_id id;
    cl_platform_id platform;
    kiln_device_info info;
    char architecture[32];   // As offline compilers name it, or empty.
    char build_options[128]; // What its compiler is told of it, each after a space.
    uint64_t local_bytes;
    size_t argument_bytes; // For one kernel.
    size_t pointer_bytes;
    int64_t compute_units; // To plan with.
    cl_bool is_little_endian;
    bool has_long;
    bool is_integrated_gpu;          // It shares the host's memory.
    bool only_named_nvidia;          // Another's driver runs it, as PoCL or clvk does.
    struct kiln_processor processor; // The host's, if that is the device.
};

// Every device of every platform, up to KILN_MAX_DEVICES.
kiln_status kiln_device_list(cl_device_id *ids, size_t *count);

kiln_status kiln_device_describe(cl_device_id id, struct kiln_device *device);

// Sets the architecture, such as 90 for sm_90, and the build options that follow from it.
void kiln_device_name_nvidia(struct kiln_device *device, long version);

static inline bool kiln_device_is_nvidia(const struct kiln_device *device)
{
    return strncmp(device->architecture, "nvidia:", strlen("nvidia:")) == 0;
}

// Whether a program with these build options is for tensor cores that the driver would emulate.
static inline bool kiln_device_would_emulate(const struct kiln_device *device, const char *options)
{
    return device->only_named_nvidia && strstr(options, "-DKILN_ARCHITECTURE=");
}

// Fails, in plain words, if the device lacks something that every kernel needs.
kiln_status kiln_device_check_usable(const struct kiln_device *device);

// Rates a device that passes the filters. The highest rating wins, then a GPU, then the first.
typedef int (*kiln_device_rating)(const struct kiln_device *device, const void *user);

// Takes the best device that passes the options' filters. `rate` may be null.
kiln_status kiln_device_choose(const kiln_context_options *options, kiln_device_rating rate,
                               struct kiln_device *chosen);

kiln_status kiln_device_open(const struct kiln_device *device, cl_context *context);

#endif
