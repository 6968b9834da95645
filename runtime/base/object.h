// What every handle starts with, and the checks on what callers pass in.
#ifndef KILN_BASE_OBJECT_H
#define KILN_BASE_OBJECT_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_COUNT(array) (sizeof(array) / sizeof *(array))

// The end of a struct's field: the size of the struct in the release where that field came last.
#define KILN_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

enum kiln_kind {
    KILN_KIND_BUNDLE = 0x4b696c00,
    KILN_KIND_CONTEXT,
    KILN_KIND_QUEUE,
    KILN_KIND_EVENT,
    KILN_KIND_TENSOR,
    KILN_KIND_PLAN,
    KILN_KIND_TRACE,
    KILN_KIND_PLAN_CACHE,
    KILN_KIND_RUNNER,
    KILN_KIND_HOST_MEMORY,
    KILN_KIND_REPORT,
};

struct kiln_object {
    uint32_t kind;
    atomic_uint references;
};

// Zeroed, with one reference. Null when memory runs out.
void *kiln_object_new(enum kiln_kind kind, size_t size);

static inline void kiln_retain(void *object)
{
    atomic_fetch_add(&((struct kiln_object *)object)->references, 1);
}

// True if that was the last reference.
static inline bool kiln_release(void *object)
{
    return atomic_fetch_sub(&((struct kiln_object *)object)->references, 1) == 1;
}

void kiln_object_free(void *object);

// In a child of a process that had started OpenCL. A driver's threads do not survive the fork, so
// any call that reached the driver would wait for ever.
void kiln_note_fork(void);
kiln_status kiln_check_not_forked(void);

void kiln_set_handle_error(const void *handle, enum kiln_kind kind);

static inline kiln_status kiln_check_handle(const void *handle, enum kiln_kind kind)
{
    if (handle && ((const struct kiln_object *)handle)->kind == (uint32_t)kind) {
        return kind == KILN_KIND_BUNDLE ? KILN_OK : kiln_check_not_forked();
    }
    kiln_set_handle_error(handle, kind);
    return KILN_INVALID_ARGUMENT;
}

static inline kiln_status kiln_check_pointer(const void *pointer, const char *what)
{
    return pointer ? KILN_OK : KILN_INVALID("%s is null", what);
}

static inline kiln_status kiln_check_index(size_t index, size_t count, const char *what)
{
    return index < count ? KILN_OK
                         : KILN_INVALID("there is no %s %zu; the count is %zu", what, index, count);
}

// The start of every create call: checks the result pointer, and leaves the result null.
#define KILN_BEGIN_CREATE(result)                                                                  \
    do {                                                                                           \
        KILN_TRY(kiln_check_pointer(result, "the result pointer"));                                \
        *(result) = NULL;                                                                          \
    } while (0)

// Copies a caller's struct over `ours`, which holds the defaults for fields that it lacks.
// `least` is the struct's size in the first release.
kiln_status kiln_read_struct(void *ours, size_t our_size, const void *theirs, size_t least,
                             const char *name);

// Fills a caller's struct, zeroing any fields that are newer than this library.
kiln_status kiln_write_struct(void *theirs, size_t their_size, const void *ours, size_t our_size,
                              size_t least);

#endif
