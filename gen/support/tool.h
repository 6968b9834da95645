// Runs other programs from a worker process. A command is an argument list, never a shell's line.
#ifndef KILN_GEN_TOOL_H
#define KILN_GEN_TOOL_H

#include "support/memory.h"

// In a command, the word for a file in the worker's own folder.
#define TEMPORARY(name) ("\1" name)

// What it printed goes to `output`, which may be null, or else into the message.
kiln_status tool_run(const char *const *command, char *output, size_t capacity);

// The same for a tool that can write only to its working folder, which is then the worker's own.
kiln_status tool_run_in_own_folder(const char *const *command);

// Reads a file that a tool left in the worker's own folder.
kiln_status tool_read(const char *name, uint64_t limit, struct kiln_bytes *content);

// Writes the tool's input, runs it, and reads the file that it should have made.
kiln_status tool_convert(const char *const *command, const char *input_name,
                         struct kiln_bytes input, const char *output_name,
                         struct kiln_bytes *output);

#endif
