// Refuses a command line on which one file would overwrite another.
#include "cli/arguments.h"
#include "support/output.h"

static const enum option_id outputs[] = {OPTION_OUTPUT, OPTION_DEPFILE, OPTION_RECORD};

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
        refuse_if_same(option(arguments, outputs[at]), input);
    }
}

void protect_input(const struct arguments *arguments, const char *path)
{
    refuse_writing(arguments, path, 0);
}

void guard_files(const struct command *command, const struct arguments *arguments)
{
    for (size_t at = 0; at < KILN_COUNT(outputs); at++) {
        const char *path = option(arguments, outputs[at]);
        for (size_t other = 0; path && other < at; other++) {
            if (option(arguments, outputs[other]) &&
                same_file(path, option(arguments, outputs[other]))) {
                usage_error("--%s and --%s both name %s", option_name(outputs[other]),
                            option_name(outputs[at]), path);
            }
        }
        if (path && is_standard_output(path) && !command->writes_folder) {
            reserve_standard_output();
        }
    }
    for (size_t at = command->takes_op_options; at < arguments->operand_count; at++) {
        refuse_writing(arguments, arguments->operands[at], command->may_replace_operand);
    }
    for (size_t at = 0; at < arguments->counts[OPTION_BUNDLE]; at++) {
        protect_input(arguments, arguments->values[OPTION_BUNDLE][at]);
    }
}
