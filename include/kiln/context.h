// A context joins one device to the bundles that serve it. It is safe to share between threads.
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include <kiln/bundle.h>
#include <kiln/device.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_context kiln_context;

// Called when the context compiles a program, with the reason that no binary served, and when it
// has to leave a fast program out. It runs on the thread that needed the program, and must not call
// Kiln.
typedef void (*kiln_bake_callback)(void *user, const char *message);

typedef struct kiln_context_options {
    size_t size;

    // A device must pass all three filters. Of those that do, Kiln takes one that the bundles
    // serve, a GPU first.
    kiln_device_kind device_kind;
    int32_t device_index; // As kiln_device_get_info counts them, or -1 for any.
    // Null, or part of the device's name or of its platform's name or version, ignoring case.
    const char *device_name;

    // Searched in order. Each must serve the device. With none, only tensor calls work.
    kiln_bundle *const *bundles;
    size_t bundle_count;

    // Must equal the --tag that the binaries were built with; null means none. Use it for what
    // the driver's own strings miss, such as the system's build number.
    const char *tag;

    // Allows compiling. Where a bundle has an op's source, but no binaries of it for this device
    // and driver, the context compiles the programs that it needs and caches them in this folder.
    // Null, the default, refuses such a bundle.
    const char *bake_folder;
    // When the folder exceeds this, the least recently used programs are evicted. 0 means 256 MiB.
    uint64_t bake_folder_bytes;
    kiln_bake_callback on_bake;
    void *on_bake_user;

    // Larger jobs are split into several launches, and the profile says how many multiply-adds
    // count as an element. It is clamped to between 256 and 2^30. The default, 0, means 2^30, or
    // 2^24 on a GPU that shares the host's memory: phones reset a GPU whose launch takes half a
    // second.
    uint64_t max_launch_elements;

    // Submits a queue's work after this many launches. A phone can draw its screen only between
    // submissions, so try 2 there. The default, 0, leaves it to the driver.
    uint64_t flush_every;
} kiln_context_options;

static inline kiln_context_options kiln_context_options_make(void)
{
    kiln_context_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.device_index = -1;
    return options;
}

KILN_API kiln_status kiln_context_create(const kiln_context_options *options,
                                         kiln_context **context);

// The short way: one bundle file, and the best device that it serves.
KILN_API kiln_status kiln_context_open(const char *bundle_path, kiln_context **context);

// Adds a bundle after the context's others. Its tensors and plans stay valid. Up to 1,024 may be
// added.
KILN_API kiln_status kiln_context_add_bundle(kiln_context *context, kiln_bundle *bundle);

KILN_API kiln_status kiln_context_destroy(kiln_context *context);

KILN_API kiln_status kiln_context_get_device(const kiln_context *context, kiln_device_info *info,
                                             size_t info_size);

// Runs a pipeline once, and compares its outputs with those that `kiln build --answers` stored. Use
// the pipeline only if this gives KILN_OK. A null `pipeline` means the context's only one. A pass
// is recorded in `folder`, unless that is null, and is not repeated until the driver, the tag, the
// bundle or Kiln changes.
KILN_API kiln_status kiln_context_check_answers(kiln_context *context, const char *pipeline,
                                                const char *folder);

// Host memory that the device copies to and from at full speed, aligned to 128 bytes. On a GPU with
// memory of its own the pages are pinned, so allocating is slow: reuse it.
KILN_API kiln_status kiln_host_allocate(kiln_context *context, size_t bytes, void **memory);

// Null does nothing.
KILN_API kiln_status kiln_host_free(void *memory);

// Writes the manifest of every kernel that this context has planned, which builds the smallest
// bundle for the same calls. A user's pipeline appears as an `include` of the file that declared
// it. As with snprintf, at most `capacity` bytes are written, the last a NUL, and `length` receives
// the whole text's length. `text` may be null if `capacity` is 0.
KILN_API kiln_status kiln_context_get_manifest(const kiln_context *context, char *text,
                                               size_t capacity, size_t *length);

#ifdef __cplusplus
}
#endif

#endif
