// The command line. Every subcommand draws its options from one list.
#ifndef KILN_CLI_ARGUMENTS_H
#define KILN_CLI_ARGUMENTS_H

#include "bake/baking.h"

enum { EXIT_USAGE = 2, MAX_REPEATS = 64 };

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
    OPTION_BUDGET,
    OPTION_BUNDLE,
    OPTION_BAKE_FOLDER,
    OPTION_RECORD,
    OPTION_AXES,
    OPTION_KEEP_DIMS,
    OPTION_INNERMOST_FIRST,
    OPTION_OUT_TYPE,
    OPTION_IN_TYPE,
    OPTION_IN_QUANT,
    OPTION_OUT_QUANT,
    OPTION_SCALE,
    OPTION_OVERFLOW,
    OPTION_ROUND,
    OPTION_MODE,
    OPTION_VALUE,
    OPTION_PADS,
    OPTION_BORDER,
    OPTION_SHAPE,
    OPTION_PARAM,
    OPTION_COUNT,
};

struct arguments {
    char **operands;
    size_t operand_count;
    const char *values[OPTION_COUNT][MAX_REPEATS]; // The first is null if the option is absent.
    size_t counts[OPTION_COUNT];
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    size_t least_operands;
    size_t most_operands;
    bool many_devices;
    enum option_id options[24]; // If --output is among them, it is required.
    kiln_status (*run)(const struct arguments *arguments);
};

// Parses, runs and reports. `program` is how the user called the command. Returns the exit status.
int command_main(const struct command *command, const char *program, int argc, char **argv);

// Stops with the exit status for wrong usage.
_Noreturn void usage_error(const char *format, ...) KILN_PRINTF(1);

static inline const char *option(const struct arguments *arguments, enum option_id id)
{
    return arguments->values[id][0];
}

const char *option_name(enum option_id id);

// Parses all of `text`, which came with that option.
int64_t parse_integer(const char *text, enum option_id id, int64_t least, int64_t most);

bool same_file(const char *a, const char *b);

// The settings of --tag, -j and the cache options.
struct bake_settings bake_settings_from(const struct arguments *arguments);

// The destinations of --device and --target, or else the default device. The caller frees them.
kiln_status destinations_from(const struct arguments *arguments, struct destination **list,
                              size_t *count);

#endif
