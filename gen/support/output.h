// Writes the files that a user names, and keeps a command from losing one.
#ifndef KILN_GEN_OUTPUT_H
#define KILN_GEN_OUTPUT_H

#include "support/memory.h"

#include <stdbool.h>

// Whether both paths lead to one file, or would once it is made. "-" is the standard output.
bool same_file(const char *a, const char *b);

// Whether the path is "-", or a link to the standard output.
bool is_standard_output(const char *path);

// From now on the standard output holds only that file, and what is printed goes to standard error.
void reserve_standard_output(void);

// Fails as output_write would, so that long work need not be done first.
kiln_status output_check(const char *path);

// A stream, such as a pipe, is written to. A file is replaced whole, behind any links to it.
kiln_status output_write_content(const char *path, struct kiln_content content);
kiln_status output_write(const char *path, const struct kiln_bytes *parts, size_t count);
kiln_status buffer_save(const struct buffer *buffer, const char *path);

#endif
