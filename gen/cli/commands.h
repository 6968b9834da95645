#ifndef KILN_CLI_COMMANDS_H
#define KILN_CLI_COMMANDS_H

#include "cli/arguments.h"

extern const struct command bake_command;
extern const struct command build_command;
extern const struct command devices_command;
extern const struct command emit_command;
extern const struct command inspect_command;
extern const struct command merge_command;
extern const struct command run_command;
extern const struct command tune_command;
extern const struct command verify_command;

struct generator;

// Opens the manifest that is the first operand, with the options that shape its kernels.
kiln_status open_manifest(const struct arguments *arguments, struct generator *generator);

// Stops with a usage error if an output is one of the files that the generator has read so far.
void protect_inputs(const struct arguments *arguments, const struct generator *generator);

// Rewrites the last error, a failed compilation's, to name the line at fault.
void locate_mistake(struct generator *generator, const struct baking *failed);

#endif
