// What binaries are made for: a device of this machine, or an architecture that a tool compiles
// for.
#ifndef KILN_GEN_DESTINATION_H
#define KILN_GEN_DESTINATION_H

#include "bake/bake.h"

struct offline_compiler;

struct destination {
    const char *name;                        // As the user gave it. Null for the default device.
    const struct offline_compiler *compiler; // Null for a device.
    struct kiln_device device; // Its OpenCL handles are from another process, and of no use.
    struct kiln_digest tools;  // Of the tools and libraries that shape its binaries.
    bool has_ptxas;
    bool has_clang;
};

kiln_status destination_for_device(const char *selector, struct destination *destination);

// From a name such as "nvidia:sm_90".
kiln_status destination_for_target(const char *target, struct destination *destination);

// In a worker process: opens the destination's device, once. The device was there when the
// destination was made, so any failure counts as a shortage, and gives KILN_OUT_OF_MEMORY.
kiln_status destination_open(const struct destination *destination,
                             const struct kiln_device **device, cl_context *context);

// Whether it has the instructions that the program uses, and the tools to compile them.
bool destination_suits(const struct destination *destination, const struct kiln_program *program);

// In a worker process: makes one program's binary, not compressed.
kiln_status destination_compile(const struct destination *destination,
                                const struct kiln_catalog *catalog, uint32_t program,
                                const char *source, struct kiln_baked *baked);

// Whether binaries for it must record that identity key.
bool destination_records(const struct destination *destination, const char *key);

// A name for messages.
const char *destination_label(const struct destination *destination);

#endif
