// Builds text in a caller's buffer, counting what does not fit as snprintf does.
#ifndef KILN_BASE_TEXT_H
#define KILN_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct kiln_text {
    char *buffer;
    size_t capacity;
    size_t length;
};

void kiln_text_add(struct kiln_text *text, const char *format, ...) KILN_PRINTF(2);

// Whether two strings differ only in the case of ASCII letters, whatever the locale.
bool kiln_same_word(const char *a, const char *b);

// Whether `word` is somewhere in `text`, in that sense.
bool kiln_holds_word(const char *text, const char *word);

// A short string that can be returned by value, and used within the expression that made it.
struct kiln_phrase {
    char text[200];
};

#endif
