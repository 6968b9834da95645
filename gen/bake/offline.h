// Compilers that need no device. All of this runs in a worker process.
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

// PTX to machine code for an architecture such as "nvidia:sm_90".
kiln_status assemble_ptx(struct kiln_bytes ptx, const char *architecture, struct kiln_bytes *cubin);

// Adds what the command prints to the destination's `tools`.
kiln_status note_tool_version(struct destination *destination, const char *const *command);

#endif
