// A bundle as C source, with a header beside it.
#ifndef KILN_GEN_EMBED_H
#define KILN_GEN_EMBED_H

#include "support/memory.h"

#include <stdbool.h>

bool names_c_source(const char *path);

// Fails if the path holds a file that Kiln did not write.
kiln_status embed_check(const char *path);

// ops.c defines ops_kiln and ops_kiln_size, and ops.h declares them. A header that is not Kiln's is
// left alone, with a note.
kiln_status embed_save(struct kiln_content bundle, uint64_t size, const char *path);

#endif
