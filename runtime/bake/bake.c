#include "bake/bake.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t kiln_group_within(uint32_t wanted, uint32_t limit)
{
    while (wanted > limit && wanted > 1) {
        wanted /= 2;
    }
    return wanted;
}

struct kiln_build_options kiln_build_options(const char *own, uint32_t group, bool exact_division)
{
    struct kiln_build_options options;
    snprintf(options.text, sizeof options.text, "%s -w -DGROUP=%u%s", own, group,
             exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    return options;
}

static kiln_status fail_with_log(cl_program program, cl_device_id device)
{
    size_t size = 0;
    struct kiln_bytes log;
    KILN_TRY(
        CL_CHECKED(GetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    KILN_TRY(kiln_bytes_allocate(&log, size));
    kiln_status status = CL_CHECKED(GetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG,
                                    size, log.data, NULL);
    if (status == KILN_OK) {
        status = KILN_FAIL(KILN_COMPILE_ERROR, "%s", (const char *)log.data);
    }
    free(log.data);
    return status;
}

static kiln_status compile(cl_context context, const struct kiln_device *device, const char *source,
                           const char *own_options, uint32_t group, cl_program *program)
{
    const struct kiln_build_options options =
        kiln_build_options(own_options, group, device->exact_division);
    cl_int code = CL_SUCCESS;
    *program = CL(CreateProgramWithSource)(context, 1, &source, NULL, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateProgramWithSource"));
    code = CL(BuildProgram)(*program, 1, &device->id, options.text, NULL, NULL);
    return code == CL_BUILD_PROGRAM_FAILURE ? fail_with_log(*program, device->id)
                                            : kiln_cl_status(code, "clBuildProgram");
}

static kiln_status check_fit(cl_program program, const struct kiln_device *device, const char *name,
                             uint32_t group, bool *fits)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = CL(CreateKernel)(program, name, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateKernel"));
    size_t items = 0;
    cl_ulong local_bytes = 0;
    kiln_status status = CL_CHECKED(GetKernelWorkGroupInfo, kernel, device->id,
                                    CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL);
    if (status == KILN_OK) {
        status = CL_CHECKED(GetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                            sizeof local_bytes, &local_bytes, NULL);
    }
    CL(ReleaseKernel)(kernel);
    *fits = *fits && items >= group && local_bytes <= device->local_bytes;
    return status;
}

// An adopted context may have several devices, and then the program has a slot for each.
static kiln_status fetch_binary(cl_program program, cl_device_id device, struct kiln_baked *baked)
{
    cl_device_id devices[KILN_MAX_DEVICES] = {0};
    size_t sizes[KILN_MAX_DEVICES] = {0};
    uint8_t *binaries[KILN_MAX_DEVICES] = {0};
    size_t bytes = 0;
    KILN_TRY(
        CL_CHECKED(GetProgramInfo, program, CL_PROGRAM_DEVICES, sizeof devices, devices, &bytes));
    const size_t count = bytes / sizeof(cl_device_id);
    KILN_TRY(CL_CHECKED(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t),
                        sizes, NULL));
    size_t slot = 0;
    while (slot + 1 < count && devices[slot] != device) {
        slot++;
    }
    if (sizes[slot] == 0) {
        return KILN_FAIL(KILN_UNSUPPORTED, "this driver does not hand out program binaries");
    }
    struct kiln_bytes binary;
    KILN_TRY(kiln_bytes_allocate(&binary, sizes[slot]));
    // Some drivers leave padding unwritten.
    memset(binary.data, 0, binary.size);
    binaries[slot] = binary.data;
    const kiln_status status = CL_CHECKED(GetProgramInfo, program, CL_PROGRAM_BINARIES,
                                          count * sizeof(uint8_t *), binaries, NULL);
    if (status != KILN_OK) {
        free(binary.data);
        return status;
    }
    baked->stored = binary.data;
    baked->blob = (struct kiln_blob){.kind = KILN_BLOB_DRIVER_BINARY,
                                     .stored_size = binary.size,
                                     .size = binary.size,
                                     .checksum = kiln_checksum(binary.data, binary.size)};
    return KILN_OK;
}

kiln_status kiln_bake(cl_context context, const struct kiln_device *device,
                      const struct kiln_catalog *catalog, uint32_t program, const char *source,
                      struct kiln_baked *baked)
{
    const struct kiln_program *record = &catalog->programs[program];
    *baked =
        (struct kiln_baked){.group = kiln_group_within(record->group, device->info.max_group_size)};
    for (; baked->group >= 1; baked->group /= 2) {
        cl_program compiled = NULL;
        bool fits = true;
        kiln_status status =
            compile(context, device, source, record->options, baked->group, &compiled);
        // Mali compiles a kernel only when it is created, so each is, before the binary is fetched.
        for (uint32_t at = 0; status == KILN_OK && at < catalog->count[KILN_KERNELS]; at++) {
            if (catalog->kernels[at].program == program) {
                status =
                    check_fit(compiled, device, catalog->kernels[at].name, baked->group, &fits);
            }
        }
        if (status == KILN_OK && fits) {
            status = fetch_binary(compiled, device->id, baked);
        }
        if (compiled) {
            CL(ReleaseProgram)(compiled);
        }
        if (status != KILN_OK || fits) {
            return status;
        }
    }
    return KILN_FAIL(
        KILN_UNSUPPORTED,
        "program %s needs more local memory than %s has; lower the profile's tile_bytes",
        record->name, device->info.name);
}

struct kiln_digest kiln_bake_key(const struct kiln_identity *identity,
                                 const struct kiln_program *program, uint32_t group_limit,
                                 const char *source)
{
    struct kiln_digest key = {{0}};
    const uint32_t group = kiln_group_within(program->group, group_limit);
    for (int at = 0; at < KILN_IDENTITY_KEYS; at++) {
        kiln_digest_add_text(&key, identity->values[at]);
    }
    kiln_digest_add(&key, &group, sizeof group);
    kiln_digest_add_text(&key, program->options);
    kiln_digest_add_text(&key, source);
    return key;
}

kiln_status kiln_program_load(cl_context context, const struct kiln_device *device,
                              struct kiln_bytes binary, const char *options, cl_program *loaded)
{
    const uint8_t *data = binary.data;
    cl_int code = CL_SUCCESS;
    cl_program program =
        CL(CreateProgramWithBinary)(context, 1, &device->id, &binary.size, &data, NULL, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateProgramWithBinary"));
    // OpenCL requires this call for a binary too.
    const kiln_status status =
        CL_CHECKED(BuildProgram, program, 1, &device->id, options, NULL, NULL);
    if (status != KILN_OK) {
        CL(ReleaseProgram)(program);
        return status;
    }
    *loaded = program;
    return KILN_OK;
}
