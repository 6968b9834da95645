#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define QUOTE(text) #text
#define AS_TEXT(number) QUOTE(number)

enum { MESSAGE_BYTES = 2048 };

static _Thread_local char message[MESSAGE_BYTES];

void kiln_set_error(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *kiln_last_error(void)
{
    return message;
}

const char *kiln_status_name(kiln_status status)
{
    static const char *const names[] = {
        [KILN_OK] = "ok",
        [KILN_INVALID_ARGUMENT] = "invalid argument",
        [KILN_INVALID_STATE] = "invalid state",
        [KILN_UNSUPPORTED] = "unsupported",
        [KILN_OUT_OF_MEMORY] = "out of memory",
        [KILN_IO_ERROR] = "input/output error",
        [KILN_BAD_BUNDLE] = "bad bundle",
        [KILN_WRONG_DEVICE] = "wrong device",
        [KILN_MISSING_KERNEL] = "missing kernel",
        [KILN_NO_DEVICE] = "no device",
        [KILN_DRIVER_ERROR] = "driver error",
        [KILN_COMPILE_ERROR] = "compile error",
        [KILN_BAD_DATA] = "bad data",
        [KILN_WRONG_RESULT] = "wrong result",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}

const char *kiln_version(void)
{
    return AS_TEXT(KILN_VERSION_MAJOR) "." AS_TEXT(KILN_VERSION_MINOR) "." AS_TEXT(
        KILN_VERSION_PATCH);
}
