// Allocation for the command-line tools, which stop with a message when memory runs out.
#ifndef KILN_GEN_MEMORY_H
#define KILN_GEN_MEMORY_H

#include "base/file.h"

void *allocated(void *pointer);
void *allocate_zeroed(size_t count, size_t size);
char *format_text(const char *format, ...) KILN_PRINTF(1);

// Makes room for item number `count` of an array that only this function has sized.
void *grow_array(void *items, size_t count, size_t size);

// A growing buffer. Start from zero, and free `data`.
struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_number(struct buffer *buffer, int size, uint64_t value);
void buffer_add_text(struct buffer *buffer, const char *text);

#endif
