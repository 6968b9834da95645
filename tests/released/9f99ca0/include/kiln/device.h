// The OpenCL devices of this machine, numbered across all platforms.
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#include <kiln/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_device_kind {
    KILN_DEVICE_ANY = 0,
    KILN_DEVICE_CPU = 1,
    KILN_DEVICE_GPU = 2,
    KILN_DEVICE_OTHER = 3
} kiln_device_kind;

typedef struct kiln_device_info {
    kiln_device_kind kind;
    uint32_t compute_units;
    uint32_t max_group_size;
    uint32_t has_f64;
    uint64_t memory_bytes;
    uint64_t max_tensor_bytes;
    char name[256];
    char vendor[256];
    char device_version[256];
    char driver_version[256];
    char platform_name[256];
    char platform_version[256];
    uint64_t shares_memory; // Nonzero if the device can use host memory with no copy.
} kiln_device_info;

// A machine with no OpenCL driver has zero devices, which is no failure.
KILN_API kiln_status kiln_device_count(size_t *count);

KILN_API kiln_status kiln_device_get_info(size_t index, kiln_device_info *info, size_t info_size);

#ifdef __cplusplus
}
#endif

#endif
