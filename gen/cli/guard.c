// Refuses a command line on which one file would overwrite another.
#include "cli/arguments.h"
#include "support/output.h"

static const enum option_id outputs[] = {OPTION_OUTPUT, OPTION_DEPFILE, OPTION_RECORD,
                                         OPTION_TRACE_FILE};

void refuse_if_same(const char *output, const char *input)
{
    if (output && same_file(strcmp(input, "-") == 0 ? "/dev/stdin" : input, output)) {
        usage_error("writing %s would replace a file that this command reads", output);
    }
}

static void refuse_writing(const struct arguments *arguments, const char *input,
                           size_t first_output)
{
    for (size_t at = first_output; at < KILN_COUNT(outputs); at++) {
        for (size_t repeat = 0; repeat < arguments->counts[outputs[at]]; repeat++) {
            refuse_if_same(arguments->values[outputs[at]][repeat], input);
        }
    }
}

void protect_input(const struct arguments *arguments, const char *path)
{
    refuse_writing(arguments, path, 0);
}

// Against each output that comes before it on the list.
static void refuse_twice(const struct arguments *arguments, size_t kind, size_t repeat)
{
    const char *path = arguments->values[outputs[kind]][repeat];
    for (size_t other = 0; other <= kind; other++) {
        for (size_t at = 0; at < (other < kind ? arguments->counts[outputs[other]] : repeat);
             at++) {
            if (same_file(path, arguments->values[outputs[other]][at])) {
                usage_error("--%s and --%s both name %s", option_name(outputs[other]),
                            option_name(outputs[kind]), path);
            }
        }
    }
}

void guard_files(const struct command *command, const struct arguments *arguments)
{
    for (size_t kind = 0; kind < KILN_COUNT(outputs); kind++) {
        for (size_t repeat = 0; repeat < arguments->counts[outputs[kind]]; repeat++) {
            refuse_twice(arguments, kind, repeat);
            if (is_standard_output(arguments->values[outputs[kind]][repeat]) &&
                !command->writes_folder) {
                reserve_standard_output();
            }
        }
    }
    for (size_t at = command->takes_op_options; at < arguments->operand_count; at++) {
        refuse_writing(arguments, arguments->operands[at], command->may_replace_operand);
    }
    for (size_t at = 0; at < arguments->counts[OPTION_BUNDLE]; at++) {
        protect_input(arguments, arguments->values[OPTION_BUNDLE][at]);
    }
}
