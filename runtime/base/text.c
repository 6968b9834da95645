#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void kiln_text_add(struct kiln_text *text, const char *format, ...)
{
    const size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int added = vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    text->length += added > 0 ? (size_t)added : 0;
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool kiln_same_word(const char *a, const char *b)
{
    while (*a && lower(*a) == lower(*b)) {
        a++;
        b++;
    }
    return lower(*a) == lower(*b);
}

bool kiln_holds_word(const char *text, const char *word)
{
    do {
        size_t at = 0;
        while (word[at] && lower(text[at]) == lower(word[at])) {
            at++;
        }
        if (!word[at]) {
            return true;
        }
    } while (*text++);
    return false;
}
