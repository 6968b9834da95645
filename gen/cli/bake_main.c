// kiln-bake: `kiln bake` and `kiln check` alone, with no Lua, to copy to a board or a phone.
#include "cli/commands.h"

// A source bundle may be named "check" too, but only a bake has an output.
static bool asks_for_check(int argc, char **argv)
{
    for (int at = 2; at < argc; at++) {
        if (strncmp(argv[at], "-o", 2) == 0 || strncmp(argv[at], "--o", 3) == 0) {
            return false;
        }
    }
    return argc > 1 && strcmp(argv[1], "check") == 0;
}

int main(int argc, char **argv)
{
    return asks_for_check(argc, argv) ? command_main(&check_command, "kiln-bake check", argv + 1)
                                      : command_main(&bake_command, "kiln-bake", argv);
}
