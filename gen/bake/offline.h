// Compilers that need no device. Whatever runs a tool must be in a worker process.
#ifndef KILN_GEN_OFFLINE_H
#define KILN_GEN_OFFLINE_H

#include "bake/destination.h"

struct offline_compiler {
    const char *prefix;
    kiln_status (*describe)(struct destination *destination);
    kiln_status (*compile)(const struct destination *destination, const char *source, char *options,
                           struct kiln_bytes *binary);
};

kiln_status offline_compiler_for(const char *target, const struct offline_compiler **compiler);

// PTX to machine code for an architecture such as "nvidia:sm_90". The program's `options` may
// limit its registers.
kiln_status assemble_ptx(struct kiln_bytes ptx, const char *architecture, const char *options,
                         struct kiln_bytes *cubin);

// Adds what the command prints to the destination's `tools`.
kiln_status note_tool_version(struct destination *destination, const char *const *command);

// Sets the destination's has_clang, if it can compile for NVIDIA.
kiln_status note_clang(struct destination *destination);

kiln_status compile_for_nvidia(const struct destination *destination, const char *source,
                               char *options, struct kiln_bytes *binary);

// What a program's options ask of an NVIDIA GPU. Only clang and ptxas compile for an exact one.
struct needed_architecture {
    long number; // Such as 80, or 0 for any.
    bool is_exact;
};

struct needed_architecture needed_architecture(const char *options);

// For a step that a build can do without: KILN_OK, unless it failed for a lack of resources.
kiln_status only_shortage(kiln_status status);

#endif
