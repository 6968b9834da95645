#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

static const struct command *const commands[] = {
    &devices_command, &build_command, &bake_command,
    &merge_command,   &emit_command,  &inspect_command,
    &verify_command,  &check_command, &tune_command,
    &run_command,     NULL,
};

static void print_usage(FILE *stream)
{
    fputs("Kiln compiles tensor kernels for OpenCL ahead of time.\n\n", stream);
    for (size_t at = 0; commands[at]; at++) {
        fprintf(stream, "  kiln %s %s\n      %s\n", commands[at]->name, commands[at]->synopsis,
                commands[at]->summary);
    }
    fputs("\n'kiln COMMAND --help' lists a command's options, and 'kiln --version' gives the "
          "release.\n",
          stream);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    for (size_t at = 0; commands[at]; at++) {
        if (strcmp(argv[1], commands[at]->name) == 0) {
            static char program[32];
            snprintf(program, sizeof program, "kiln %s", commands[at]->name);
            return command_main(commands[at], program, argv + 1);
        }
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("kiln %s\n", kiln_version());
    } else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
               strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
    } else {
        usage_error("unknown command \"%s\"", argv[1]);
    }
    return EXIT_SUCCESS;
}
