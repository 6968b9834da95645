// kiln-bake: `kiln bake` alone, with no Lua, to copy to a board or a phone.
#include "cli/commands.h"

int main(int argc, char **argv)
{
    return command_main(&bake_command, "kiln-bake", argc, argv);
}
