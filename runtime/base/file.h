#ifndef KILN_BASE_FILE_H
#define KILN_BASE_FILE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kiln_bytes {
    uint8_t *data;
    size_t size;
};

// Room for `size` bytes and a NUL after them, so that text can be used as a string.
kiln_status kiln_bytes_allocate(struct kiln_bytes *bytes, size_t size);

// Opens a regular file for reading.
kiln_status kiln_file_open(const char *path, int *descriptor, uint64_t *size);

kiln_status kiln_file_read_at(int descriptor, const char *path, uint64_t offset, void *bytes,
                              size_t size);

// Reads a whole file of at most `limit` bytes. The caller frees content->data.
kiln_status kiln_file_read(const char *path, uint64_t limit, struct kiln_bytes *content);

// Where bytes go, in order.
struct kiln_sink {
    kiln_status (*write)(struct kiln_sink *sink, const void *bytes, size_t size);
};

// What a file is to hold. It need not all be in memory at once.
struct kiln_content {
    kiln_status (*produce)(const struct kiln_content *content, struct kiln_sink *sink);
    const void *items;
    size_t count;
};

struct kiln_content kiln_content_of(const struct kiln_bytes *parts, size_t count);

// Writes to an open file, which `path` names in messages.
kiln_status kiln_file_write(int file, const char *path, struct kiln_content content);

// Writes a temporary file, syncs it and renames it, so `path` is always either old or new.
kiln_status kiln_file_replace_with(const char *path, struct kiln_content content);
kiln_status kiln_file_replace(const char *path, const struct kiln_bytes *parts, size_t count);

// Fails as kiln_file_replace would, so that long work need not be done first.
kiln_status kiln_file_check_writable(const char *path);

// Makes a folder and any missing parents.
kiln_status kiln_folder_create(const char *path);

#endif
