// Finds the first error in a compiler's log.
#ifndef KILN_GEN_LOG_H
#define KILN_GEN_LOG_H

#include <stdbool.h>

struct logged_error {
    char *text; // Holds the strings below. The caller frees it, even if nothing was found.
    const char *file;
    long line;
    const char *cause;
};

bool find_first_error(const char *log, struct logged_error *error);

#endif
