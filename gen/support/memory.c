#include "support/memory.h"

#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *pointer)
{
    if (!pointer) {
        fputs("kiln: out of host memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

void *grow_array(void *items, size_t count, size_t size)
{
    const int full = (count & (count - 1)) == 0;
    return full ? allocated(reallocarray(items, count ? 2 * count : 1, size)) : items;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + size) + 1;
        buffer->data = allocated(realloc(buffer->data, buffer->capacity));
    }
    if (size > 0) {
        memcpy(buffer->data + buffer->size, bytes, size);
    }
    buffer->size += size;
    buffer->data[buffer->size] = 0;
}

void buffer_add_number(struct buffer *buffer, int size, uint64_t value)
{
    uint8_t bytes[8];
    kiln_store_le(bytes, size, value);
    buffer_add(buffer, bytes, (size_t)size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}
