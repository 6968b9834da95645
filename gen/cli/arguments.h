// The command line. Every subcommand draws its options from one list.
#ifndef KILN_CLI_ARGUMENTS_H
#define KILN_CLI_ARGUMENTS_H

#include "bake/baking.h"
#include "check/probe_draw.h"
#include "op/options.h"

enum { EXIT_USAGE = 2, MAX_REPEATS = KILN_MAX_PORTS, MAX_OP_OPTIONS = 128 };

enum option_id {
    OPTION_NONE,
    OPTION_OUTPUT,
    OPTION_DEVICE,
    OPTION_TARGET,
    OPTION_PROFILE,
    OPTION_TUNING,
    OPTION_TEMPLATES,
    OPTION_WITH_SOURCE,
    OPTION_SOURCE_ONLY,
    OPTION_TAG,
    OPTION_JOBS,
    OPTION_CACHE,
    OPTION_NO_CACHE,
    OPTION_DEPFILE,
    OPTION_JSON,
    OPTION_CHECK,
    OPTION_STRICT,
    OPTION_CALLS,
    OPTION_NO_TIMING,
    OPTION_ANSWERS,
    OPTION_PROBE,
    OPTION_BUDGET,
    OPTION_BUNDLE,
    OPTION_BAKE_FOLDER,
    OPTION_RECORD,
    OPTION_OUT_TYPE,
    OPTION_IN_TYPE,
    OPTION_IN_QUANT,
    OPTION_OUT_QUANT,
    OPTION_PADS,
    OPTION_BORDER,
    OPTION_SHAPE,
    OPTION_PARAM,
    OPTION_TRACE,
    OPTION_TRACE_FILE,
    OPTION_GRAPH,
    OPTION_COUNT,
};

// An option of some op, as an engine's table describes it.
struct op_argument {
    const struct kiln_option *option;
    char flag[64];    // Its name, with hyphens.
    const char *text; // Null if it is absent.
};

struct arguments {
    char **operands;
    size_t operand_count;
    const char *values[OPTION_COUNT][MAX_REPEATS]; // The first is null if the option is absent.
    size_t counts[OPTION_COUNT];
    struct op_argument op_arguments[MAX_OP_OPTIONS]; // One for each distinct name.
    size_t op_argument_count;
    struct op_argument others[MAX_REPEATS]; // No op has these, but a pipeline may.
    size_t other_count;
};

#define OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_NONE})

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    size_t least_operands;
    size_t most_operands;
    bool many_devices;
    bool many_outputs;
    bool takes_op_options;    // Its first operand is then an op, not a file.
    bool may_replace_operand; // With --output, which is a file of the same kind.
    bool writes_folder;
    const enum option_id *options; // From OPTIONS. If --output is the first, it is required.
    kiln_status (*run)(const struct arguments *arguments);
};

// Parses, runs and reports. `program` is how the user called the command. Returns the exit status.
int command_main(const struct command *command, const char *program, char **argv);

// Stops with the exit status for wrong usage.
_Noreturn void usage_error(const char *format, ...) KILN_PRINTF(1);

static inline const char *option(const struct arguments *arguments, enum option_id id)
{
    return arguments->values[id][0];
}

const char *option_name(enum option_id id);

// Its text is null if the option is absent, or if no op has it.
const struct op_argument *op_argument_named(const struct arguments *arguments, const char *name);

// Parses all of `text`, which came with the option of that name.
int64_t parse_integer(const char *text, const char *name, int64_t least, int64_t most);

// These stop with a usage error if an output, which may be null, is also an input or another
// output.
void guard_files(const struct command *command, const struct arguments *arguments);
void protect_input(const struct arguments *arguments, const char *path);
void refuse_if_same(const char *output, const char *input);

int check_calls_from(const struct arguments *arguments);

// Those of --probe.
struct choices choices_from(const struct arguments *arguments);

// The settings of --tag, -j, --strict and the cache options.
struct bake_settings compile_settings_from(const struct arguments *arguments);

// Those, and --check with --probe.
struct bake_settings bake_settings_from(const struct arguments *arguments);

// The destinations of --device and --target, or else the default device. The caller frees them.
kiln_status destinations_from(const struct arguments *arguments, struct destination **list,
                              size_t *count);

#endif
