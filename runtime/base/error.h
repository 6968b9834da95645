// Failures: each sets the thread's message and yields its status.
#ifndef KILN_BASE_ERROR_H
#define KILN_BASE_ERROR_H

#include <kiln/status.h>

#define KILN_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// The arguments may include kiln_last_error(), to add context to an earlier message.
void kiln_set_error(const char *format, ...) KILN_PRINTF(1);

#define KILN_FAIL(status, ...) (kiln_set_error(__VA_ARGS__), (status))
#define KILN_INVALID(...) KILN_FAIL(KILN_INVALID_ARGUMENT, __VA_ARGS__)
#define KILN_NO_MEMORY() KILN_FAIL(KILN_OUT_OF_MEMORY, "out of host memory")

// Returns early on failure. Only for functions that have nothing to clean up.
#define KILN_TRY(call)                                                                             \
    do {                                                                                           \
        const kiln_status tried = (call);                                                          \
        if (tried != KILN_OK) {                                                                    \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
