#ifndef KILN_CLI_COMMANDS_H
#define KILN_CLI_COMMANDS_H

#include "check/check.h"
#include "cli/arguments.h"

extern const struct command bake_command;
extern const struct command build_command;
extern const struct command check_command;
extern const struct command devices_command;
extern const struct command emit_command;
extern const struct command inspect_command;
extern const struct command merge_command;
extern const struct command run_command;
extern const struct command tune_command;
extern const struct command verify_command;

kiln_status print_graph(const kiln_bundle *bundle, const char *name);

// `notes` tells of the kernels that did not compile, or is null.
void print_check(const struct check *check, const char *notes);
void print_check_as_json(const struct check *check, const char *notes);

struct generator;

// Opens the manifest that is the first operand, with the options that shape its kernels.
kiln_status open_manifest(const struct arguments *arguments, struct generator *generator);

// These stop with a usage error if an output is a file that the generator has read so far.
void refuse_if_read(const struct generator *generator, const char *output);
void protect_inputs(const struct arguments *arguments, const struct generator *generator);

// Rewrites the last error, a failed compilation's, to name the line at fault.
void locate_mistake(struct generator *generator, const struct baking *failed);

// For a source bundle: compiles users' expressions if this machine has a device. One that fails is
// only a warning unless the build is strict, since it may be meant for another driver.
kiln_status try_expressions(struct generator *generator, const struct bake_settings *settings);

#endif
