#include "support/progress.h"

#include <stdio.h>
#include <unistd.h>

void progress_show(const char *activity, size_t done, size_t total)
{
    enum { WIDTH = 24 };
    if (isatty(STDERR_FILENO) && total > 0) {
        fprintf(stderr, "\r\033[K%s [%-*.*s] %zu/%zu", activity, WIDTH, (int)(WIDTH * done / total),
                "########################", done, total);
    }
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
    }
}
