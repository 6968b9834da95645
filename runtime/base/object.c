#include "base/object.h"

#include <stdlib.h>
#include <string.h>

void *kiln_object_new(enum kiln_kind kind, size_t size)
{
    struct kiln_object *object = calloc(1, size);
    if (object) {
        object->kind = kind;
        atomic_init(&object->references, 1);
    }
    return object;
}

void kiln_object_free(void *object)
{
    // Volatile, or the store is dropped as dead. It lets most second destroys be caught.
    ((volatile struct kiln_object *)object)->kind = 0;
    free(object);
}

static bool is_forked;

void kiln_note_fork(void)
{
    is_forked = true;
}

kiln_status kiln_check_not_forked(void)
{
    return is_forked
               ? KILN_FAIL(KILN_INVALID_STATE,
                           "this process is a fork of one that had started OpenCL, which does "
                           "not survive a fork; fork before using a device, or call exec")
               : KILN_OK;
}

void kiln_set_handle_error(const void *handle, enum kiln_kind kind)
{
    static const char *const names[] = {"bundle", "context", "queue",      "event",  "tensor",
                                        "plan",   "trace",   "plan cache", "runner", "host memory"};
    const char *wanted = names[kind - KILN_KIND_BUNDLE];
    if (!handle) {
        kiln_set_error("the %s is null", wanted);
        return;
    }
    const uint32_t found = ((const struct kiln_object *)handle)->kind - KILN_KIND_BUNDLE;
    if (found < KILN_COUNT(names)) {
        kiln_set_error("expected a handle of kind %s, but got kind %s", wanted, names[found]);
    } else {
        kiln_set_error("the %s is not a live Kiln handle", wanted);
    }
}

kiln_status kiln_read_struct(void *ours, size_t our_size, const void *theirs, size_t least,
                             const char *name)
{
    if (!theirs) {
        return KILN_INVALID("the %s is null", name);
    }
    const size_t size = *(const size_t *)theirs;
    if (size < least || size > our_size) {
        return KILN_INVALID("the %s's size field is %zu, where this library takes %zu; start from "
                            "%s_make, with headers no newer than the library",
                            name, size, our_size, name);
    }
    memcpy(ours, theirs, size);
    memcpy(ours, &our_size, sizeof our_size);
    return KILN_OK;
}

kiln_status kiln_write_struct(void *theirs, size_t their_size, const void *ours, size_t our_size,
                              size_t least)
{
    KILN_TRY(kiln_check_pointer(theirs, "the result pointer"));
    if (their_size < least) {
        return KILN_INVALID("the result's size is %zu bytes, but it needs %zu", their_size, least);
    }
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < our_size ? their_size : our_size);
    return KILN_OK;
}
