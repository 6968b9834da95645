#include "bake/destination.h"

#include "bake/offline.h"
#include "bundle/builder.h"
#include "support/device_filter.h"
#include "support/workers.h"

#include <stdio.h>
#include <stdlib.h>

static kiln_status choose(const char *selector, struct kiln_device *device)
{
    kiln_context_options options = kiln_context_options_make();
    select_device(selector, &options);
    return kiln_device_choose(&options, NULL, device);
}

// A build goes on without a tool that is missing, but not without one that could not start now.
static kiln_status find_nvidia_tools(struct destination *destination)
{
    kiln_status status =
        note_tool_version(destination, (const char *[]){"ptxas", "--version", NULL});
    if (status == KILN_OK) {
        destination->has_ptxas = true;
        status = note_clang(destination);
    }
    return only_shortage(status);
}

static kiln_status describe(void *user, size_t job, struct buffer *result)
{
    struct destination *destination = user;
    (void)job;
    if (destination->compiler) {
        struct kiln_device *device = &destination->device;
        snprintf(device->build_options, sizeof device->build_options, KILN_EXACT_DIVISION);
        KILN_TRY(destination->compiler->describe(destination));
    } else {
        KILN_TRY(choose(destination->name, &destination->device));
        KILN_TRY(kiln_device_is_nvidia(&destination->device) ? find_nvidia_tools(destination)
                                                             : KILN_OK);
    }
    buffer_add(result, destination, sizeof *destination);
    return KILN_OK;
}

kiln_status destination_for_device(const char *selector, struct destination *destination)
{
    *destination = (struct destination){.name = selector};
    return work_once(describe, destination, destination, sizeof *destination);
}

kiln_status destination_for_target(const char *target, struct destination *destination)
{
    *destination = (struct destination){
        .name = target, .device.info = {.kind = KILN_DEVICE_GPU, .max_group_size = 256}};
    KILN_TRY(offline_compiler_for(target, &destination->compiler));
    return work_once(describe, destination, destination, sizeof *destination);
}

static kiln_status open_again(const struct destination *destination, struct kiln_device *device,
                              cl_context *context)
{
    KILN_TRY(choose(destination->name, device));
    // A driver that cannot start hides its devices, and the choice then falls on another.
    if (strcmp(device->info.name, destination->device.info.name) != 0) {
        return KILN_FAIL(KILN_NO_DEVICE, "the driver no longer lists it");
    }
    return kiln_device_open(device, context);
}

kiln_status destination_open(const struct destination *destination,
                             const struct kiln_device **device, cl_context *context)
{
    static struct kiln_device chosen;
    static cl_context opened;
    if (!opened && open_again(destination, &chosen, &opened) != KILN_OK) {
        return KILN_FAIL(KILN_OUT_OF_MEMORY, "cannot open %s: %s", destination_label(destination),
                         kiln_last_error());
    }
    *device = &chosen;
    *context = opened;
    return KILN_OK;
}

// NVIDIA's binaries are PTX text, which its driver compiles again at every cold load. It takes
// machine code too, if ptxas and the driver are near enough in age to agree.
static kiln_status assemble_if_accepted(cl_context context, const struct kiln_device *device,
                                        const char *options, struct kiln_baked *baked)
{
    const struct kiln_bytes ptx = {baked->stored,
                                   strnlen((const char *)baked->stored, (size_t)baked->blob.size)};
    struct kiln_bytes cubin = {0};
    cl_program loaded = NULL;
    kiln_status status = assemble_ptx(ptx, device->architecture, options, &cubin);
    if (status == KILN_OK) {
        status = kiln_program_load(context, device, cubin, options, &loaded);
    }
    if (status != KILN_OK) {
        free(cubin.data);
        return only_shortage(status);
    }
    CL(ReleaseProgram)(loaded);
    free(baked->stored);
    baked->stored = cubin.data;
    baked->blob = plain_blob(KILN_BLOB_MACHINE_CODE, cubin);
    return KILN_OK;
}

bool destination_suits(const struct destination *destination, const struct kiln_program *program)
{
    const struct needed_architecture needed = needed_architecture(program->options);
    if (!kiln_device_is_nvidia(&destination->device)) {
        return !kiln_device_would_emulate(&destination->device, program->options);
    }
    const long own = strtol(strchr(destination->device.architecture, '_') + 1, NULL, 10);
    return needed.is_exact ? own == needed.number && destination->has_clang : own >= needed.number;
}

static kiln_status compile_offline(const struct destination *destination,
                                   const struct kiln_program *record, const char *source,
                                   uint32_t group, struct kiln_baked *baked)
{
    struct kiln_bytes binary = {0};
    struct kiln_build_options options =
        kiln_build_options(record->options, group, destination->device.build_options);
    const kiln_status status =
        (destination->compiler ? destination->compiler->compile
                               : compile_for_nvidia)(destination, source, options.text, &binary);
    *baked = (struct kiln_baked){plain_blob(KILN_BLOB_MACHINE_CODE, binary), binary.data, group};
    return status;
}

kiln_status destination_compile(const struct destination *destination,
                                const struct kiln_catalog *catalog, uint32_t program,
                                const char *source, struct kiln_baked *baked)
{
    const struct kiln_program *record = &catalog->programs[program];
    const uint32_t group =
        kiln_group_within(record->group, destination->device.info.max_group_size);
    if (destination->compiler) {
        return compile_offline(destination, record, source, group, baked);
    }
    // Otherwise PoCL would compile and link each kernel again at its first launch. The variant
    // must be exactly the launch's: this group size, no offset, and a grid under 65,535.
    char variant[64];
    snprintf(variant, sizeof variant, "%u-1-1-goffs0-smallgrid", group);
    setenv("POCL_BINARY_SPECIALIZE_WG", variant, 1);
    unsetenv("POCL_WORK_GROUP_SPECIALIZATION");

    const struct kiln_device *device = NULL;
    cl_context context = NULL;
    KILN_TRY(destination_open(destination, &device, &context));
    if (kiln_device_is_nvidia(device) && needed_architecture(record->options).is_exact) {
        cl_program loaded = NULL;
        KILN_TRY(compile_offline(destination, record, source, group, baked));
        const struct kiln_bytes cubin = {baked->stored, (size_t)baked->blob.size};
        KILN_TRY(kiln_program_load(context, device, cubin, record->options, &loaded));
        return CL_CHECKED(ReleaseProgram, loaded);
    }
    KILN_TRY(kiln_bake(context, device, catalog, program, source, baked));
    if (destination->has_ptxas) {
        return assemble_if_accepted(context, device, record->options, baked);
    }
    return KILN_OK;
}

bool destination_records(const struct destination *destination, const char *key)
{
    if (destination->compiler) {
        return strcmp(key, "architecture") == 0 || strcmp(key, "tag") == 0 ||
               (strcmp(key, "driver_version") == 0 && *destination->device.info.driver_version);
    }
    for (int at = 0; at < KILN_DRIVER_KEYS; at++) {
        if (strcmp(key, kiln_identity_names[at]) == 0) {
            return true;
        }
    }
    return false;
}

const char *destination_label(const struct destination *destination)
{
    return destination->compiler ? destination->name : destination->device.info.name;
}
