// A progress line on a terminal. In a pipe these calls print nothing.
#ifndef KILN_GEN_PROGRESS_H
#define KILN_GEN_PROGRESS_H

#include <stddef.h>

void progress_show(const char *activity, size_t done, size_t total);
void progress_clear(void);

#endif
