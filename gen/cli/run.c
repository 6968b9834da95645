#include "cli/commands.h"
const struct command run_command = {.name = "run", .synopsis = "", .summary = ""};
const struct command tune_command = {.name = "tune", .synopsis = "", .summary = ""};
