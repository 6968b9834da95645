// Asks a driver about one device, and says whether Kiln can use it.
#include "base/file.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/object.h"
#include "driver/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NVIDIA_MAJOR = 0x4000,
    NVIDIA_MINOR = 0x4001,
    INTEL_IP_VERSION = 0x4250,
    MAX_DIMENSIONS = 16,

    // Freedreno reports 9,999 compute units.
    MOST_COMPUTE_UNITS = 4096,
    GUESSED_COMPUTE_UNITS = 4,

    // What a built-in op of three inputs takes, rounded up.
    LEAST_ARGUMENT_BYTES = 640,
};

#define QUERY(key, into)                                                                           \
    KILN_TRY(CL_CHECKED(GetDeviceInfo, device->id, key, sizeof(into), &(into), NULL))

#define QUERY_TEXT(source, key, into) KILN_TRY(query_text(device, source, key, into, sizeof(into)))

enum source { DEVICE, PLATFORM };

static kiln_status ask(const struct kiln_device *device, enum source source, cl_uint key,
                       struct kiln_bytes into, size_t *size)
{
    return source == DEVICE
               ? CL_CHECKED(GetDeviceInfo, device->id, key, into.size, into.data, size)
               : CL_CHECKED(GetPlatformInfo, device->platform, key, into.size, into.data, size);
}

// The caller frees the text, even after a failure.
static kiln_status query_whole_text(const struct kiln_device *device, enum source source,
                                    cl_uint key, struct kiln_bytes *text)
{
    size_t size = 0;
    *text = (struct kiln_bytes){0};
    KILN_TRY(ask(device, source, key, *text, &size));
    KILN_TRY(kiln_bytes_allocate(text, size));
    return size > 0 ? ask(device, source, key, *text, NULL) : KILN_OK;
}

// Text that is too long ends in a checksum of the whole, so that it still identifies the driver.
static kiln_status query_text(const struct kiln_device *device, enum source source, cl_uint key,
                              char *into, size_t capacity)
{
    enum { ENDING = sizeof "...0123456789abcdef" };
    struct kiln_bytes text;
    const kiln_status status = query_whole_text(device, source, key, &text);
    if (status == KILN_OK && (size_t)snprintf(into, capacity, "%s", text.data) >= capacity) {
        snprintf(into + capacity - ENDING, ENDING, "...%016" PRIx64,
                 kiln_checksum(text.data, strlen((const char *)text.data)));
    }
    free(text.data);
    return status;
}

static void add_option(struct kiln_device *device, const char *option)
{
    const size_t length = strlen(device->build_options);
    snprintf(device->build_options + length, sizeof device->build_options - length, "%s", option);
}

void kiln_device_name_nvidia(struct kiln_device *device, long version)
{
    snprintf(device->architecture, sizeof device->architecture, "nvidia:sm_%ld", version);
    if (version >= KILN_FIRST_WITH_DP4A) {
        add_option(device, " -DHAS_DP4A");
    }
}

// Older drivers pack the version in other fields, and leave out the revision.
static void name_intel_architecture(struct kiln_device *device, cl_uint version)
{
    const bool is_old = version < 1U << 22;
    snprintf(device->architecture, sizeof device->architecture, "intel:%u.%u.%u",
             version >> (is_old ? 16 : 22), version >> (is_old ? 8 : 14) & 0xff, version & 0x3f);
}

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
    // PoCL's CUDA back end answers these queries too, but takes none of NVIDIA's binaries.
    const bool is_nvidia = vendor == 0x10de && strstr(device->info.platform_name, "NVIDIA");
    device->only_named_nvidia = !is_nvidia && strstr(device->info.vendor, "NVIDIA");
    if (is_nvidia && CL(GetDeviceInfo)(id, NVIDIA_MAJOR, sizeof major, &major, NULL) == 0) {
        QUERY(NVIDIA_MINOR, minor);
        kiln_device_name_nvidia(device, 10L * major + minor);
    } else if (vendor == 0x8086 &&
               CL(GetDeviceInfo)(id, INTEL_IP_VERSION, sizeof major, &major, NULL) == 0) {
        name_intel_architecture(device, major);
    }
    return KILN_OK;
}

static kiln_status describe_names(struct kiln_device *device)
{
    kiln_device_info *info = &device->info;
    QUERY_TEXT(DEVICE, CL_DEVICE_NAME, info->name);
    QUERY_TEXT(DEVICE, CL_DEVICE_VENDOR, info->vendor);
    QUERY_TEXT(DEVICE, CL_DEVICE_VERSION, info->device_version);
    QUERY_TEXT(DEVICE, CL_DRIVER_VERSION, info->driver_version);
    KILN_TRY(CL_CHECKED(GetDeviceInfo, device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                        &device->platform, NULL));
    QUERY_TEXT(PLATFORM, CL_PLATFORM_NAME, info->platform_name);
    QUERY_TEXT(PLATFORM, CL_PLATFORM_VERSION, info->platform_version);
    return KILN_OK;
}

static kiln_status describe_extensions(struct kiln_device *device)
{
    // Clang defines the macros of extensions that a device lacks, so kernels go by these.
    static const char *const dots[][2] = {
        {"cl_khr_integer_dot_product", " -DHAS_KHR_DOT"},
        {"cl_arm_integer_dot_product_int8", " -DHAS_ARM_DOT"},
        {"cl_qcom_dot_product8", " -DHAS_QCOM_DOT"},
    };
    char profile[32];
    struct kiln_bytes extensions;
    QUERY_TEXT(DEVICE, CL_DEVICE_PROFILE, profile);
    const kiln_status status = query_whole_text(device, DEVICE, CL_DEVICE_EXTENSIONS, &extensions);
    const char *listed = status == KILN_OK ? (const char *)extensions.data : "";
    // Only the embedded profile may lack them. Its native width for `long` says nothing.
    device->has_long = strcmp(profile, "EMBEDDED_PROFILE") != 0 || strstr(listed, "cles_khr_int64");
    for (size_t at = 0; at < KILN_COUNT(dots); at++) {
        if (strstr(listed, dots[at][0])) {
            add_option(device, dots[at][1]);
        }
    }
    free(extensions.data);
    return status;
}

static kiln_status describe_limits(struct kiln_device *device)
{
    kiln_device_info *info = &device->info;
    cl_uint address_bits = 0;
    size_t group = 0;
    size_t dimensions[MAX_DIMENSIONS] = {0};
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes);
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_tensor_bytes);
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, device->argument_bytes);
    QUERY(CL_DEVICE_ADDRESS_BITS, address_bits);
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group);
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, dimensions);
    info->max_group_size = (uint32_t)(group < dimensions[0] ? group : dimensions[0]);
    device->pointer_bytes = address_bits / 8;
    device->compute_units = info->compute_units > MOST_COMPUTE_UNITS
                                ? GUESSED_COMPUTE_UNITS
                                : kiln_max(info->compute_units, 1);
    return KILN_OK;
}

kiln_status kiln_device_describe(cl_device_id id, struct kiln_device *device)
{
    *device = (struct kiln_device){.id = id};
    kiln_device_info *info = &device->info;
    cl_device_type type = 0;
    cl_device_fp_config single = 0;
    cl_uint f64_lanes = 0;
    cl_bool shares_memory = CL_FALSE;
    KILN_TRY(describe_names(device));
    KILN_TRY(describe_limits(device));
    KILN_TRY(describe_extensions(device));
    QUERY(CL_DEVICE_TYPE, type);
    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, single);
    QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, f64_lanes);
    QUERY(CL_DEVICE_ENDIAN_LITTLE, device->is_little_endian);
    // Later versions of OpenCL may leave this unanswered.
    CL(GetDeviceInfo)(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool), &shares_memory, NULL);
    info->kind = type & CL_DEVICE_TYPE_GPU   ? KILN_DEVICE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? KILN_DEVICE_CPU
                                             : KILN_DEVICE_OTHER;
    info->has_f64 = f64_lanes > 0;
    if (single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) {
        add_option(device, KILN_EXACT_DIVISION);
    }
    info->shares_memory = info->kind == KILN_DEVICE_CPU || shares_memory;
    device->is_integrated_gpu = info->kind == KILN_DEVICE_GPU && shares_memory;
    if (info->kind == KILN_DEVICE_CPU) {
        device->processor = kiln_host_processor();
    }
    return describe_architecture(device);
}

static const char *what_it_lacks(const struct kiln_device *device)
{
    const char *version = device->info.device_version;
    if (strstr(version, "OpenCL 1.0") == version || strstr(version, "OpenCL 1.1") == version) {
        return "its driver is older than OpenCL 1.2";
    }
    if (!device->has_long) {
        return "it has no 64-bit integers (cles_khr_int64), which every kernel needs";
    }
    if (!device->is_little_endian) {
        return "it is big-endian";
    }
    return device->argument_bytes < LEAST_ARGUMENT_BYTES
               ? "it allows a kernel too few bytes of arguments"
               : NULL;
}

kiln_status kiln_device_check_usable(const struct kiln_device *device)
{
    const char *lack = what_it_lacks(device);
    return lack ? KILN_FAIL(KILN_UNSUPPORTED, "Kiln cannot use %s: %s", device->info.name, lack)
                : KILN_OK;
}
