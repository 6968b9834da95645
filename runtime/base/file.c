#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static kiln_status io_error(const char *action, const char *path)
{
    return KILN_FAIL(KILN_IO_ERROR, "cannot %s %s: %s", action, path, strerror(errno));
}

kiln_status kiln_bytes_allocate(struct kiln_bytes *bytes, size_t size)
{
    *bytes = (struct kiln_bytes){malloc(size + 1), size};
    if (!bytes->data) {
        return KILN_NO_MEMORY();
    }
    bytes->data[size] = 0;
    return KILN_OK;
}

kiln_status kiln_file_open(const char *path, int *descriptor, uint64_t *size)
{
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return io_error("open", path);
    }
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode)) {
        close(file);
        return KILN_FAIL(KILN_IO_ERROR, "cannot read %s: it is not a regular file", path);
    }
    *descriptor = file;
    *size = (uint64_t)about.st_size;
    return KILN_OK;
}

kiln_status kiln_file_read_at(int descriptor, const char *path, uint64_t offset, void *bytes,
                              size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0) {
            return KILN_FAIL(KILN_IO_ERROR, "%s was truncated while it was open", path);
        }
        if (got < 0 && errno != EINTR) {
            return io_error("read", path);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return KILN_OK;
}

kiln_status kiln_file_read(const char *path, uint64_t limit, struct kiln_bytes *content)
{
    int file = -1;
    uint64_t size = 0;
    *content = (struct kiln_bytes){0};
    KILN_TRY(kiln_file_open(path, &file, &size));
    kiln_status status =
        size > limit
            ? KILN_INVALID("%s has %" PRIu64 " bytes; the limit is %" PRIu64, path, size, limit)
            : kiln_bytes_allocate(content, (size_t)size);
    if (status == KILN_OK) {
        status = kiln_file_read_at(file, path, 0, content->data, content->size);
    }
    close(file);
    if (status != KILN_OK) {
        free(content->data);
        *content = (struct kiln_bytes){0};
    }
    return status;
}

static kiln_status produce_parts(const struct kiln_content *content, struct kiln_sink *sink)
{
    const struct kiln_bytes *parts = content->items;
    for (size_t at = 0; at < content->count; at++) {
        KILN_TRY(sink->write(sink, parts[at].data, parts[at].size));
    }
    return KILN_OK;
}

struct kiln_content kiln_content_of(const struct kiln_bytes *parts, size_t count)
{
    return (struct kiln_content){produce_parts, parts, count};
}

struct file_sink {
    struct kiln_sink sink;
    int file;
    const char *path;
};

static kiln_status write_to_file(struct kiln_sink *sink, const void *bytes, size_t size)
{
    const struct file_sink *it = (const struct file_sink *)sink;
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(it->file, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR) {
            return io_error("write", it->path);
        }
        done += put > 0 ? (size_t)put : 0;
    }
    return KILN_OK;
}

kiln_status kiln_file_write(int file, const char *path, struct kiln_content content)
{
    struct file_sink sink = {{write_to_file}, file, path};
    return content.produce(&content, &sink.sink);
}

// A new file that will be renamed to `target`.
struct replacement {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64];
    int file;
};

static kiln_status create_beside(const char *path, struct replacement *it)
{
    static atomic_uint counter;
    // A link is followed, not replaced, and a device such as /dev/null must never be.
    if (!realpath(path, it->target) &&
        (size_t)snprintf(it->target, sizeof it->target, "%s", path) >= sizeof it->target) {
        return io_error("write", path);
    }
    struct stat old;
    const bool exists = stat(it->target, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot write %s: it is not a regular file", path);
    }
    do {
        snprintf(it->temporary, sizeof it->temporary, "%s.%ld-%u.tmp", it->target, (long)getpid(),
                 atomic_fetch_add(&counter, 1));
        it->file = open(it->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (it->file < 0 && errno == EEXIST);
    if (it->file < 0) {
        return io_error("write", path);
    }
    if (exists) {
        fchmod(it->file, old.st_mode & 0777);
    }
    return KILN_OK;
}

kiln_status kiln_file_check_writable(const char *path)
{
    struct replacement it;
    KILN_TRY(create_beside(path, &it));
    close(it.file);
    unlink(it.temporary);
    return KILN_OK;
}

kiln_status kiln_file_replace_with(const char *path, struct kiln_content content)
{
    struct replacement it;
    KILN_TRY(create_beside(path, &it));
    kiln_status status = kiln_file_write(it.file, path, content);
    if (status == KILN_OK && fsync(it.file) != 0) {
        status = io_error("write", path);
    }
    if (close(it.file) != 0 || (status == KILN_OK && rename(it.temporary, it.target) != 0)) {
        status = io_error("write", path);
    }
    if (status != KILN_OK) {
        unlink(it.temporary);
    }
    return status;
}

kiln_status kiln_file_replace(const char *path, const struct kiln_bytes *parts, size_t count)
{
    return kiln_file_replace_with(path, kiln_content_of(parts, count));
}

kiln_status kiln_folder_create(const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? KILN_OK : io_error("create", path);
}
