#include "cli/arguments.h"

#include "check/check.h"
#include "engines/table.h"
#include "shape/type.h"
#include "support/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
    [OPTION_CHECK] = {"check", NULL, "run the kernels and pipelines, and leave out fast kernels that fail", false},
    [OPTION_STRICT] = {"strict", NULL, "fail, rather than leave out a fast kernel", false},
    [OPTION_CALLS] = {"calls", "N", "calls to check each kernel with; 32 by default, and 0 only loads it", false},
    [OPTION_NO_TIMING] = {"no-timing", NULL, "do not time the pipelines and the strategies", false},
    [OPTION_ANSWERS] = {"answers", NULL, "store what each pipeline gives here, to check other devices by", false},
    [OPTION_PROBE] = {"probe", "NAME=V", "a size, a parameter or an input's value in the made-up call", true},
    [OPTION_BUDGET] = {"budget", "SECONDS", "how long to search; 120 by default", false},
    [OPTION_BUNDLE] = {"bundle", "PATH", "in place of the installed default bundle", true},
    [OPTION_BAKE_FOLDER] = {"bake-folder", "DIR", "allow baking from the bundle's source, into DIR", false},
    [OPTION_RECORD] = {"record", "PATH", "write the manifest of the kernels that were used", false},
    [OPTION_OUT_TYPE] = {"out-type", "T", "the output's type", false},
    [OPTION_IN_TYPE] = {"in-type", "T,...", "read inputs as bf16 or a quantised type", false},
    [OPTION_IN_QUANT] = {"in-quant", "STEP:ZERO,...", "the inputs' quantisation", false},
    [OPTION_OUT_QUANT] = {"out-quant", "STEP:ZERO", "the output's quantisation", false},
    [OPTION_PADS] = {"pads", "B:A,...", "the border before and after each axis", false},
    [OPTION_BORDER] = {"border", "N", "one width, on --axes or the two innermost", false},
    [OPTION_SHAPE] = {"shape", "A,B,...", "fill's shape, if no input gives it", false},
    [OPTION_PARAM] = {"param", "NAME=V", "a scalar parameter of the op", true},
    [OPTION_TRACE] = {"trace", NULL, "show each launch's time, speed and strategy", false},
    [OPTION_TRACE_FILE] = {"trace-file", "PATH", "save that in Chrome's trace format, for Perfetto", false},
    [OPTION_GRAPH] = {"graph", "PIPELINE", "write that pipeline for Graphviz", false},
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

static void list_op_options(struct arguments *arguments)
{
    const struct kiln_op_rules *rules = NULL;
    for (size_t at = 0; (rules = kiln_rules_at(at)); at++) {
        for (const struct kiln_option *row = rules->only_in_pipelines ? NULL : rules->options;
             row && row->name; row++) {
            struct op_argument *slot = arguments->op_arguments;
            while (slot->option && strcmp(slot->option->name, row->name) != 0) {
                slot++;
            }
            if (!slot->option && arguments->op_argument_count + 1 < MAX_OP_OPTIONS) {
                arguments->op_argument_count++;
                slot->option = row;
                snprintf(slot->flag, sizeof slot->flag, "%s", row->name);
                for (char *gap = NULL; (gap = strchr(slot->flag, '_'));) {
                    *gap = '-';
                }
            }
        }
    }
}

static void print_option(const char *name, const char *value, const char *help)
{
    const int width = printf("  --%s %s", name, value ? value : "");
    printf("%*s%s", 28 - width, "", help);
}

static void print_op_options(const struct kiln_op_rules *rules, const struct arguments *arguments)
{
    static const char *const values[] = {
        [KILN_OPTION_FLAG] = NULL,
        [KILN_OPTION_WORD] = "WORD",
        [KILN_OPTION_AXES] = "A,B,...|all|none",
        [KILN_OPTION_SIZES] = "A,B,...",
        [KILN_OPTION_RATIO] = "N/D",
        [KILN_OPTION_ELEMENT] = "V",
    };
    printf("\nFor %s:\n", rules->used_by ? rules->used_by : rules->name);
    for (const struct kiln_option *row = rules->options; row->name; row++) {
        print_option(op_argument_named(arguments, row->name)->flag, values[row->kind], row->help);
        printf("%s%s", row->words ? ": " : "",
               row->words ? kiln_option_format_words(row).text : "");
        printf("%s%s\n", row->usual ? "; by default, " : "", row->usual ? row->usual : "");
    }
}

static void print_help(const struct command *command, const struct arguments *arguments)
{
    printf("usage: %s %s\n\n%s\n\n", called_as, command->synopsis, command->summary);
    for (const enum option_id *id = command->options; *id; id++) {
        print_option(rows[*id].name, rows[*id].value, rows[*id].help);
        printf("\n");
    }
    const struct kiln_op_rules *rules = NULL;
    for (size_t at = 0; command->takes_op_options && (rules = kiln_rules_at(at)); at++) {
        if (rules->options && !rules->only_in_pipelines) {
            print_op_options(rules, arguments);
        }
    }
}

const struct op_argument *op_argument_named(const struct arguments *arguments, const char *name)
{
    const struct op_argument *argument = arguments->op_arguments;
    while (argument->option && strcmp(argument->option->name, name) != 0) {
        argument++;
    }
    return argument;
}

// The words of the command line that are still to be read. The last is followed by null.
struct words {
    char **next;
    const char *current;  // The option that is being read.
    const char *attached; // Its value, as in --jobs=2 and -j2, or null.
};

static const char *take_value(struct words *words, bool has_value)
{
    if (!has_value) {
        if (words->attached) {
            usage_error("%s takes no value", words->current);
        }
        return "";
    }
    if (words->attached) {
        return words->attached;
    }
    if (!*words->next) {
        usage_error("%s needs a value", words->current);
    }
    return *words->next++;
}

static enum option_id option_named(const struct command *command, const char *name)
{
    const enum option_id *id = command->options;
    while (*id && strcmp(rows[*id].name, name) != 0) {
        id++;
    }
    return *id;
}

static void add_value(const struct command *command, struct arguments *arguments, enum option_id id,
                      struct words *words)
{
    const size_t most = rows[id].repeats || (id == OPTION_DEVICE && command->many_devices) ||
                                (id == OPTION_OUTPUT && command->many_outputs)
                            ? MAX_REPEATS
                            : 1;
    if (arguments->counts[id] == most) {
        usage_error("--%s may be given %zu time%s at most", rows[id].name, most,
                    most > 1 ? "s" : "");
    }
    arguments->values[id][arguments->counts[id]++] = take_value(words, rows[id].value != NULL);
}

static void add_op_value(struct op_argument *argument, struct words *words)
{
    if (argument->text) {
        usage_error("--%s may be given 1 time at most", argument->flag);
    }
    argument->text = take_value(words, argument->option->kind != KILN_OPTION_FLAG);
}

// Only the bundle knows a pipeline's options. One with no value after it is a flag.
static void add_other_option(struct arguments *arguments, const char *name, struct words *words)
{
    if (arguments->other_count == MAX_REPEATS) {
        usage_error("there are more than %d options", MAX_REPEATS);
    }
    struct op_argument *other = &arguments->others[arguments->other_count++];
    snprintf(other->flag, sizeof other->flag, "%s", name);
    const char *next = *words->next;
    const bool has_next = next && (next[0] != '-' || isdigit((unsigned char)next[1]));
    other->text = words->attached || has_next ? take_value(words, true) : "true";
}

// Names are never abbreviated, so a new option cannot change what a command line means.
static void read_long_option(const struct command *command, struct arguments *arguments,
                             struct words *words)
{
    char name[sizeof arguments->others->flag];
    const char *word = words->current + strlen("--");
    const size_t length = strcspn(word, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    words->attached = word[length] ? word + length + 1 : NULL;

    const enum option_id id = option_named(command, name);
    if (id != OPTION_NONE) {
        add_value(command, arguments, id, words);
        return;
    }
    if (!command->takes_op_options) {
        usage_error("unknown option %s", words->current);
    }
    for (size_t at = 0; at < arguments->op_argument_count; at++) {
        if (strcmp(arguments->op_arguments[at].flag, name) == 0) {
            add_op_value(&arguments->op_arguments[at], words);
            return;
        }
    }
    add_other_option(arguments, name, words);
}

static void read_short_option(const struct command *command, struct arguments *arguments,
                              struct words *words)
{
    const char letter = words->current[1];
    if (letter != 'o' && letter != 'j') {
        usage_error("unknown option -%c", letter);
    }
    const enum option_id id = letter == 'o' ? OPTION_OUTPUT : OPTION_JOBS;
    if (option_named(command, rows[id].name) == OPTION_NONE) {
        usage_error("there is no option --%s here", rows[id].name);
    }
    words->attached = words->current[2] ? words->current + 2 : NULL;
    add_value(command, arguments, id, words);
}

// False if only help was asked for. The operands are gathered at the start of argv.
static bool parse(const struct command *command, char **argv, struct arguments *arguments)
{
    if (command->takes_op_options) {
        list_op_options(arguments);
    }
    arguments->operands = argv + 1;
    bool takes_options = true;
    struct words words = {.next = argv + 1};
    while (*words.next) {
        char *word = *words.next++;
        words.current = word;
        if (!takes_options || word[0] != '-' || word[1] == 0) {
            arguments->operands[arguments->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(command, arguments);
            return false;
        } else if (word[1] == '-') {
            read_long_option(command, arguments, &words);
        } else {
            read_short_option(command, arguments, &words);
        }
    }
    if (arguments->other_count > 0 && arguments->operand_count == 0) {
        usage_error("unknown option --%s", arguments->others->flag);
    }
    if (arguments->operand_count < command->least_operands ||
        arguments->operand_count > command->most_operands ||
        (command->options[0] == OPTION_OUTPUT && !option(arguments, OPTION_OUTPUT))) {
        usage_error("expected %s", *command->synopsis ? command->synopsis : "no arguments");
    }
    guard_files(command, arguments);
    return true;
}

int command_main(const struct command *command, const char *program, char **argv)
{
    static struct arguments arguments;
    called_as = program;
    // A file size limit then fails the write, like a full disk, instead of killing the process.
    signal(SIGXFSZ, SIG_IGN);
    kiln_status status = parse(command, argv, &arguments) ? command->run(&arguments) : KILN_OK;
    if (fflush(stdout) != 0 && status == KILN_OK) {
        status = KILN_FAIL(KILN_IO_ERROR, "cannot write the standard output: %s", strerror(errno));
    }
    if (status != KILN_OK) {
        fprintf(stderr, "%s\n", kiln_last_error());
    }
    return status == KILN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int64_t parse_integer(const char *text, const char *name, int64_t least, int64_t most)
{
    char *end = NULL;
    errno = 0;
    const int64_t value = strtoll(text, &end, 10);
    if (end == text || end[strspn(end, " ")] != 0 || errno != 0 || value < least || value > most) {
        usage_error("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", name,
                    least, most, text);
    }
    return value;
}

int check_calls_from(const struct arguments *arguments)
{
    const char *calls = option(arguments, OPTION_CALLS);
    return calls ? (int)parse_integer(calls, "calls", 0, 100000) : USUAL_CHECK_CALLS;
}

static struct choice parse_choice(const char *text)
{
    const char *equals = strrchr(text, '=');
    struct number number = {0};
    uint64_t bits = 0;
    if (!equals || !number_parse(equals + 1, &number) ||
        kiln_scalar_bits(number.value, KILN_F64, "", &bits) != KILN_OK ||
        !(fabs(kiln_real_of_bits(KILN_F64, bits)) <= KILN_MAX_PROBE_VALUE)) {
        usage_error("--probe takes NAME=NUMBER, of at most 2^53, not \"%s\"", text);
    }
    return (struct choice){format_text("%.*s", (int)(equals - text), text),
                           kiln_real_of_bits(KILN_F64, bits)};
}

// A process has one command line, so they are parsed once and kept.
struct choices choices_from(const struct arguments *arguments)
{
    static struct choice items[MAX_REPEATS];
    static size_t count;
    for (; count < MAX_REPEATS && arguments->values[OPTION_PROBE][count]; count++) {
        items[count] = parse_choice(arguments->values[OPTION_PROBE][count]);
    }
    return (struct choices){items, count};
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

struct bake_settings compile_settings_from(const struct arguments *arguments)
{
    cpu_set_t processors;
    const char *jobs = option(arguments, OPTION_JOBS);
    const char *cache = option(arguments, OPTION_CACHE);
    const int available =
        sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    return (struct bake_settings){
        .is_strict = option(arguments, OPTION_STRICT),
        .tag = option(arguments, OPTION_TAG),
        .cache = option(arguments, OPTION_NO_CACHE) ? NULL
                 : cache && *cache                  ? cache
                                                    : default_cache(),
        .jobs = (size_t)(jobs             ? parse_integer(jobs, "jobs", 1, 256)
                         : available < 16 ? available
                                          : 16),
    };
}

struct bake_settings bake_settings_from(const struct arguments *arguments)
{
    if (option(arguments, OPTION_CHECK) && option(arguments, OPTION_TARGET)) {
        usage_error("--check runs kernels on a device, so it does not go with --target");
    }
    if (option(arguments, OPTION_CALLS) &&
        (!option(arguments, OPTION_CHECK) || check_calls_from(arguments) == 0)) {
        usage_error("here --calls needs --check, and at least 1");
    }
    struct bake_settings settings = compile_settings_from(arguments);
    settings.choices = choices_from(arguments);
    settings.check_calls = option(arguments, OPTION_CHECK) ? check_calls_from(arguments) : 0;
    return settings;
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
