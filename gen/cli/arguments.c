#include "cli/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { FIRST_CODE = 256 };

static const struct option_row {
    const char *name;
    const char *value; // Null for a flag.
    const char *help;
    bool repeats;
} rows[OPTION_COUNT] = {
    // clang-format off
    [OPTION_OUTPUT] = {"output", "PATH", "where to write (also -o)", false},
    [OPTION_DEVICE] = {"device", "D", "cpu, gpu, an index, or part of a name", false},
    [OPTION_TARGET] = {"target", "T", "compile with no device: nvidia:sm_90, intel:tgllp, ...", true},
    [OPTION_PROFILE] = {"profile", "P", "use this profile or tuning table for every device", false},
    [OPTION_TUNING] = {"tuning", "TABLE", "a tuning table, for the devices that it matches", true},
    [OPTION_TEMPLATES] = {"templates", "DIR", "files that replace the built-in templates", false},
    [OPTION_WITH_SOURCE] = {"with-source", NULL, "keep the source beside the binaries", false},
    [OPTION_SOURCE_ONLY] = {"source-only", NULL, "compile nothing; needs no device", false},
    [OPTION_TAG] = {"tag", "TEXT", "the application's own part of the device's identity", false},
    [OPTION_JOBS] = {"jobs", "N", "compilers to run at once (also -j)", false},
    [OPTION_CACHE] = {"cache", "DIR", "where compiled programs are kept between builds", false},
    [OPTION_NO_CACHE] = {"no-cache", NULL, "compile everything, and keep nothing", false},
    [OPTION_DEPFILE] = {"depfile", "PATH", "list the files that were read, for Make or Ninja", false},
    [OPTION_JSON] = {"json", NULL, "list everything, as JSON", false},
    [OPTION_BUDGET] = {"budget", "SECONDS", "how long to search; 120 by default", false},
    [OPTION_BUNDLE] = {"bundle", "PATH", "in place of the installed default bundle", true},
    [OPTION_BAKE_FOLDER] = {"bake-folder", "DIR", "allow baking from the bundle's source, into DIR", false},
    [OPTION_RECORD] = {"record", "PATH", "write the manifest of the kernels that were used", false},
    [OPTION_AXES] = {"axes", "A,B,...", "axes, 'all' or 'none'; negative ones count from the end", false},
    [OPTION_KEEP_DIMS] = {"keep-dims", NULL, "keep reduced axes, with extent 1", false},
    [OPTION_INNERMOST_FIRST] = {"innermost-first", NULL, "in reverse's second input, 0 is the last axis", false},
    [OPTION_OUT_TYPE] = {"out-type", "T", "the output's type", false},
    [OPTION_IN_TYPE] = {"in-type", "T,...", "read inputs as bf16 or a quantised type", false},
    [OPTION_IN_QUANT] = {"in-quant", "STEP:ZERO,...", "the inputs' quantisation", false},
    [OPTION_OUT_QUANT] = {"out-quant", "STEP:ZERO", "the output's quantisation", false},
    [OPTION_SCALE] = {"scale", "S", "mul's scale, such as 0.5 or 1/255", false},
    [OPTION_OVERFLOW] = {"overflow", "P", "wrap or saturate", false},
    [OPTION_ROUND] = {"round", "R", "half-even, half-up or zero", false},
    [OPTION_MODE] = {"mode", "M", "constant, replicate, reflect or symmetric", false},
    [OPTION_VALUE] = {"value", "V", "the constant of a border or of fill", false},
    [OPTION_PADS] = {"pads", "B:A,...", "the border before and after each axis", false},
    [OPTION_BORDER] = {"border", "N", "one width, on --axes or the two innermost", false},
    [OPTION_SHAPE] = {"shape", "A,B,...", "fill's shape, if no input gives it", false},
    [OPTION_PARAM] = {"param", "NAME=V", "a scalar parameter of the op", true},
    // clang-format on
};

static const char *called_as = "kiln";

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", called_as);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", called_as);
    va_end(arguments);
    exit(EXIT_USAGE);
}

const char *option_name(enum option_id id)
{
    return rows[id].name;
}

static void print_help(const struct command *command)
{
    printf("usage: %s %s\n\n%s\n\n", called_as, command->synopsis, command->summary);
    for (const enum option_id *id = command->options; *id; id++) {
        const int width =
            printf("  --%s %s", rows[*id].name, rows[*id].value ? rows[*id].value : "");
        printf("%*s%s\n", 28 - width, "", rows[*id].help);
    }
}

static void add_value(const struct command *command, struct arguments *arguments, enum option_id id)
{
    bool taken = false;
    for (const enum option_id *own = command->options; *own; own++) {
        taken = taken || *own == id;
    }
    if (!taken) {
        usage_error("there is no option --%s here", rows[id].name);
    }
    const size_t most =
        rows[id].repeats || (id == OPTION_DEVICE && command->many_devices) ? MAX_REPEATS : 1;
    if (arguments->counts[id] == most) {
        usage_error("--%s may be given %zu time%s at most", rows[id].name, most,
                    most > 1 ? "s" : "");
    }
    arguments->values[id][arguments->counts[id]++] = optarg ? optarg : "";
}

// False if only help was asked for.
static bool parse(const struct command *command, int argc, char **argv, struct arguments *arguments)
{
    struct option long_options[OPTION_COUNT + 1] = {{"help", no_argument, NULL, 'h'}};
    for (size_t at = 0; command->options[at]; at++) {
        const enum option_id id = command->options[at];
        long_options[at + 1] =
            (struct option){rows[id].name, rows[id].value != NULL, NULL, FIRST_CODE + (int)id};
    }
    for (int code; (code = getopt_long(argc, argv, ":ho:j:", long_options, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command);
            return false;
        }
        // In a word of several letters, optind has not moved past it yet.
        if (code == '?' && optopt > 0 && optopt < FIRST_CODE) {
            usage_error("unknown option -%c", optopt);
        }
        if (code == '?' || code == ':') {
            usage_error(code == '?' ? "unknown option %s" : "%s needs a value", argv[optind - 1]);
        }
        add_value(command, arguments,
                  code == 'o'   ? OPTION_OUTPUT
                  : code == 'j' ? OPTION_JOBS
                                : (enum option_id)(code - FIRST_CODE));
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    if (arguments->operand_count < command->least_operands ||
        arguments->operand_count > command->most_operands ||
        (command->options[0] == OPTION_OUTPUT && !option(arguments, OPTION_OUTPUT))) {
        usage_error("expected %s", *command->synopsis ? command->synopsis : "no arguments");
    }
    return true;
}

int command_main(const struct command *command, const char *program, int argc, char **argv)
{
    static struct arguments arguments;
    called_as = program;
    // A file size limit then fails the write, like a full disk, instead of killing the process.
    signal(SIGXFSZ, SIG_IGN);
    kiln_status status =
        parse(command, argc, argv, &arguments) ? command->run(&arguments) : KILN_OK;
    if (fflush(stdout) != 0 && status == KILN_OK) {
        status = KILN_FAIL(KILN_IO_ERROR, "cannot write the standard output: %s", strerror(errno));
    }
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
    }
    return status == KILN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int64_t parse_integer(const char *text, enum option_id id, int64_t least, int64_t most)
{
    char *end = NULL;
    errno = 0;
    const int64_t value = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " ")] != 0 || errno != 0 || value < least || value > most) {
        usage_error("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                    rows[id].name, least, most, text);
    }
    return value;
}

bool same_file(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

static const char *default_cache(void)
{
    static char folder[PATH_MAX];
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && *base) {
        snprintf(folder, sizeof folder, "%s/kiln", base);
    } else if (home && *home) {
        snprintf(folder, sizeof folder, "%s/.cache/kiln", home);
    }
    return *folder ? folder : NULL;
}

struct bake_settings bake_settings_from(const struct arguments *arguments)
{
    cpu_set_t processors;
    const char *jobs = option(arguments, OPTION_JOBS);
    const char *cache = option(arguments, OPTION_CACHE);
    const int available =
        sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    return (struct bake_settings){
        .tag = option(arguments, OPTION_TAG),
        .cache = option(arguments, OPTION_NO_CACHE) ? NULL
                 : cache && *cache                  ? cache
                                                    : default_cache(),
        .jobs = (size_t)(jobs             ? parse_integer(jobs, OPTION_JOBS, 1, 256)
                         : available < 16 ? available
                                          : 16),
    };
}

kiln_status destinations_from(const struct arguments *arguments, struct destination **list,
                              size_t *count)
{
    const size_t targets = arguments->counts[OPTION_TARGET];
    const size_t devices =
        arguments->counts[OPTION_DEVICE] + targets ? arguments->counts[OPTION_DEVICE] : 1;
    *count = devices + targets;
    *list = allocate_zeroed(*count, sizeof **list);
    for (size_t at = 0; at < devices; at++) {
        KILN_TRY(destination_for_device(arguments->values[OPTION_DEVICE][at], &(*list)[at]));
    }
    for (size_t at = 0; at < targets; at++) {
        KILN_TRY(
            destination_for_target(arguments->values[OPTION_TARGET][at], &(*list)[devices + at]));
    }
    return KILN_OK;
}
