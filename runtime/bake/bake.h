// Source to a driver's binary. This one function serves a local build, a build on the target, and
// recovery after a driver update.
#ifndef KILN_BAKE_BAKE_H
#define KILN_BAKE_BAKE_H

#include "base/hash.h"
#include "driver/identity.h"

struct kiln_baked {
    struct kiln_blob blob;
    uint8_t *stored; // The owner frees it.
    uint32_t group;  // In a bake folder, 0 marks a program that was left out.
};

// The largest power of two that neither the program's wish nor the device's limit is under.
uint32_t kiln_group_within(uint32_t wanted, uint32_t limit);

struct kiln_build_options {
    char text[1024];
};

// What a compiler is given for a program's own options, a work-group size and a device's options.
struct kiln_build_options kiln_build_options(const char *own, uint32_t group,
                                             const char *of_device);

// Turns a failure into KILN_OUT_OF_MEMORY if its message tells of a lack of resources. Such a
// failure may pass, and says nothing about the program.
kiln_status kiln_classify_shortage(kiln_status status);

// Compiles catalog->programs[program], lowering the work-group size until every kernel fits.
// The result is not compressed. After KILN_COMPILE_ERROR the message is the compiler's log.
// A lack of resources gives KILN_OUT_OF_MEMORY.
kiln_status kiln_bake(cl_context context, const struct kiln_device *device,
                      const struct kiln_catalog *catalog, uint32_t program, const char *source,
                      struct kiln_baked *baked);

// Names everything that decides what kiln_bake produces.
struct kiln_digest kiln_bake_key(const struct kiln_identity *identity,
                                 const struct kiln_program *program, uint32_t group_limit,
                                 const char *source);

// Hands a checked binary to the driver.
kiln_status kiln_program_load(cl_context context, const struct kiln_device *device,
                              struct kiln_bytes binary, const char *options, cl_program *loaded);

#endif
