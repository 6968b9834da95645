#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static int standard_output = STDOUT_FILENO;

// The number of the open file that a link such as /dev/fd/3 stands for, or -1.
static int descriptor_of(const char *folder, const char *name)
{
    char *own = format_text("/proc/%ld/fd", (long)getpid());
    const bool is_own = strcmp(folder, own) == 0;
    free(own);
    return is_own ? (int)strtol(name, NULL, 10) : -1;
}

// Where a path leads. The file itself need not exist.
struct place {
    char path[PATH_MAX];
    int descriptor; // -1 unless it is one of this process's open files.
};

static struct place follow(const char *given)
{
    struct place place = {.descriptor = strcmp(given, "-") == 0 ? STDOUT_FILENO : -1};
    snprintf(place.path, sizeof place.path, "%s", given);
    for (int links = 0; links < MOST_LINKS && place.descriptor < 0; links++) {
        char folder[PATH_MAX];
        char target[PATH_MAX] = "";
        const char *slash = strrchr(place.path, '/');
        char *name = format_text("%s", slash ? slash + 1 : place.path);
        char *parent = format_text("%.*s.", slash ? (int)(slash + 1 - place.path) : 0, place.path);
        const bool has_folder = realpath(parent, folder);
        const bool is_link = readlink(place.path, target, sizeof target - 1) > 0;
        if (has_folder) {
            place.descriptor = is_link ? descriptor_of(folder, name) : -1;
            char *next = *target == '/' ? format_text("%s", target)
                                        : format_text("%s/%s", folder, is_link ? target : name);
            snprintf(place.path, sizeof place.path, "%s", next);
            free(next);
        }
        free(parent);
        free(name);
        if (!has_folder || !is_link) {
            break;
        }
    }
    return place;
}

static bool find_file(const char *path, const struct place *place, struct stat *about)
{
    const int descriptor = place->descriptor == STDOUT_FILENO ? standard_output : place->descriptor;
    return (descriptor >= 0 ? fstat(descriptor, about) : stat(path, about)) == 0;
}

bool same_file(const char *a, const char *b)
{
    const struct place first = follow(a);
    const struct place second = follow(b);
    struct stat left;
    struct stat right;
    if (first.descriptor >= 0 && first.descriptor == second.descriptor) {
        return true;
    }
    if (!find_file(a, &first, &left) || !find_file(b, &second, &right)) {
        return strcmp(first.path, second.path) == 0;
    }
    // A terminal or a socket is read and written at once.
    return left.st_dev == right.st_dev && left.st_ino == right.st_ino && !S_ISCHR(left.st_mode) &&
           !S_ISSOCK(left.st_mode);
}

bool is_standard_output(const char *path)
{
    return follow(path).descriptor == STDOUT_FILENO;
}

void reserve_standard_output(void)
{
    if (standard_output == STDOUT_FILENO) {
        standard_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
}

static bool is_stream(const struct place *place)
{
    struct stat about;
    return place->descriptor >= 0 ||
           (stat(place->path, &about) == 0 && (S_ISFIFO(about.st_mode) || S_ISCHR(about.st_mode)));
}

// A rename would replace a file whatever its own permissions are.
static kiln_status check_permission(const char *path, const struct place *place)
{
    struct stat about;
    if (lstat(place->path, &about) != 0) {
        return KILN_OK;
    }
    if (S_ISLNK(about.st_mode)) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot write %s: %s", path, strerror(ELOOP));
    }
    return (about.st_mode & 0222) == 0 || access(place->path, W_OK) != 0
               ? KILN_FAIL(KILN_IO_ERROR, "cannot write %s: it is read-only", path)
               : KILN_OK;
}

// Messages name the path as the user gave it, unless it is a link to nothing yet.
static const char *target_of(const char *path, const struct place *place)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISLNK(about.st_mode) ? place->path : path;
}

kiln_status output_check(const char *path)
{
    const struct place place = follow(path);
    if (is_stream(&place)) {
        return KILN_OK;
    }
    KILN_TRY(check_permission(path, &place));
    return kiln_file_check_writable(target_of(path, &place));
}

static kiln_status write_stream(const char *path, const struct place *place,
                                struct kiln_content content)
{
    const int stream =
        place->descriptor < 0
            ? open(place->path, O_WRONLY | O_CLOEXEC)
            : dup(place->descriptor == STDOUT_FILENO ? standard_output : place->descriptor);
    if (stream < 0) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    const kiln_status status = kiln_file_write(stream, path, content);
    if (close(stream) != 0 && status == KILN_OK) {
        return KILN_FAIL(KILN_IO_ERROR, "cannot write %s: %s", path, strerror(errno));
    }
    return status;
}

kiln_status output_write_content(const char *path, struct kiln_content content)
{
    const struct place place = follow(path);
    if (is_stream(&place)) {
        return write_stream(path, &place, content);
    }
    KILN_TRY(check_permission(path, &place));
    return kiln_file_replace_with(target_of(path, &place), content);
}

kiln_status output_write(const char *path, const struct kiln_bytes *parts, size_t count)
{
    return output_write_content(path, kiln_content_of(parts, count));
}

kiln_status buffer_save(const struct buffer *buffer, const char *path)
{
    return output_write(path, &(struct kiln_bytes){buffer->data, buffer->size}, 1);
}
