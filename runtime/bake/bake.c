#include "bake/bake.h"

#include "engines/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t kiln_group_within(uint32_t wanted, uint32_t limit)
{
    while (wanted > limit && wanted > 1) {
        wanted /= 2;
    }
    return wanted;
}

struct kiln_build_options kiln_build_options(const char *own, uint32_t group, const char *of_device)
{
    struct kiln_build_options options;
    snprintf(options.text, sizeof options.text, "%s -w -DGROUP=%u%s", own, group, of_device);
    return options;
}

kiln_status kiln_classify_shortage(kiln_status status)
{
    // Compilers have no code for it, so only their words tell.
    static const char *const signs[] = {
        "CL_OUT_OF_RESOURCES",       "out of memory",       "cannot allocate memory",
        "memory allocation failure", "bad_alloc",           "resource temporarily unavailable",
        "no space left on device",   "too many open files",
    };
    for (size_t at = 0; status != KILN_OK && at < KILN_COUNT(signs); at++) {
        if (strcasestr(kiln_last_error(), signs[at])) {
            return KILN_OUT_OF_MEMORY;
        }
    }
    return status;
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
    struct kiln_build_options options =
        kiln_build_options(own_options, group, device->build_options);
    // Intel's compilers offer the dot products only to OpenCL C 3.
    char *standard = strstr(options.text, "-cl-std=CL1.2");
    if (standard && strstr(options.text, "HAS_KHR_DOT") && strstr(source, "HAS_KHR_DOT") &&
        strncmp(device->info.device_version, "OpenCL 3.", strlen("OpenCL 3.")) == 0) {
        standard[strlen("-cl-std=CL")] = '3';
        standard[strlen("-cl-std=CL3.")] = '0';
    }
    cl_int code = CL_SUCCESS;
    *program = CL(CreateProgramWithSource)(context, 1, &source, NULL, &code);
    KILN_TRY(kiln_cl_status(code, "clCreateProgramWithSource"));
    code = CL(BuildProgram)(*program, 1, &device->id, options.text, NULL, NULL);
    return code == CL_BUILD_PROGRAM_FAILURE ? fail_with_log(*program, device->id)
                                            : kiln_cl_status(code, "clBuildProgram");
}

// Whether a kernel suits the device at one work-group size.
struct fit {
    bool is_created;
    size_t most_items;
    cl_ulong local_bytes;
};

// Mali compiles a kernel only when it is created, so each is, before the binary is fetched.
static kiln_status measure(cl_program program, const struct kiln_device *device, const char *name,
                           struct fit *fit)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = CL(CreateKernel)(program, name, &code);
    // Apple's driver refuses a kernel that is too large only here.
    fit->is_created = code != CL_INVALID_KERNEL;
    if (!fit->is_created) {
        return KILN_OK;
    }
    KILN_TRY(kiln_cl_status(code, "clCreateKernel"));
    kiln_status status =
        CL_CHECKED(GetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                   sizeof fit->most_items, &fit->most_items, NULL);
    if (status == KILN_OK) {
        status = CL_CHECKED(GetKernelWorkGroupInfo, kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                            sizeof fit->local_bytes, &fit->local_bytes, NULL);
    }
    CL(ReleaseKernel)(kernel);
    return status;
}

static bool fits(struct fit fit, const struct kiln_device *device, uint32_t group)
{
    return fit.is_created && fit.most_items >= group && fit.local_bytes <= device->local_bytes;
}

static kiln_status check_arguments(const struct kiln_device *device,
                                   const struct kiln_catalog *catalog,
                                   const struct kiln_kernel *kernel)
{
    const struct kiln_strategy *strategy = kiln_strategy_of(kernel);
    for (uint32_t at = 0; strategy && !strategy->finishes && at < catalog->count[KILN_SIGNATURES];
         at++) {
        const struct kiln_signature *signature = &catalog->signatures[at];
        if (!kiln_kernel_serves(kernel, signature)) {
            continue;
        }
        const size_t operand_bytes = device->pointer_bytes + sizeof(kiln_operand);
        size_t bytes = strategy->job_bytes + operand_bytes;
        for (uint64_t inputs = signature->inputs; inputs != 0; inputs >>= 8) {
            bytes += operand_bytes;
        }
        for (uint32_t param = 0; param < signature->param_count; param++) {
            bytes += kiln_type_size(catalog->params[signature->first_param + param].type);
        }
        if (bytes > device->argument_bytes) {
            return KILN_FAIL(KILN_UNSUPPORTED,
                             "the op %s takes %zu bytes of arguments, but %s allows %zu; give it "
                             "fewer inputs or parameters",
                             signature->op, bytes, device->info.name, device->argument_bytes);
        }
    }
    return KILN_OK;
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

// Leaves `baked` without bytes if a kernel does not fit, and `fit` is then that kernel's.
static kiln_status try_group(cl_context context, const struct kiln_device *device,
                             const struct kiln_catalog *catalog, uint32_t program,
                             const char *source, struct kiln_baked *baked, struct fit *fit)
{
    cl_program compiled = NULL;
    bool all_fit = true;
    kiln_status status = compile(context, device, source, catalog->programs[program].options,
                                 baked->group, &compiled);
    for (uint32_t at = 0; status == KILN_OK && all_fit && at < catalog->count[KILN_KERNELS]; at++) {
        const struct kiln_kernel *kernel = &catalog->kernels[at];
        if (kernel->program == program) {
            status = check_arguments(device, catalog, kernel);
            status = status == KILN_OK ? measure(compiled, device, kernel->name, fit) : status;
            all_fit = fits(*fit, device, baked->group);
        }
    }
    if (status == KILN_OK && all_fit) {
        status = fetch_binary(compiled, device->id, baked);
    }
    if (compiled) {
        CL(ReleaseProgram)(compiled);
    }
    return kiln_classify_shortage(status);
}

kiln_status kiln_bake(cl_context context, const struct kiln_device *device,
                      const struct kiln_catalog *catalog, uint32_t program, const char *source,
                      struct kiln_baked *baked)
{
    *baked = (struct kiln_baked){
        .group = kiln_group_within(catalog->programs[program].group, device->info.max_group_size)};
    struct fit fit = {0};
    for (cl_ulong earlier_bytes = 0; baked->group >= 1; baked->group /= 2) {
        const kiln_status status =
            try_group(context, device, catalog, program, source, baked, &fit);
        // Some kernels compile for one group size only, and the cause is then the earlier misfit.
        if (status == KILN_COMPILE_ERROR && fit.local_bytes > device->local_bytes) {
            break;
        }
        KILN_TRY(status);
        if (baked->stored) {
            return KILN_OK;
        }
        // A tile does not shrink with the group.
        if (fit.local_bytes > device->local_bytes && fit.local_bytes == earlier_bytes) {
            break;
        }
        earlier_bytes = fit.local_bytes;
    }
    return fit.is_created
               ? KILN_FAIL(KILN_UNSUPPORTED,
                           "it needs %" PRIu64 " bytes of local memory, but %s has %" PRIu64,
                           (uint64_t)fit.local_bytes, device->info.name, device->local_bytes)
               : KILN_FAIL(KILN_UNSUPPORTED, "it is too large for %s at any work-group size",
                           device->info.name);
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
