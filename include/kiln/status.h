// Statuses, error messages, and the conventions that every call follows.
//
// - A null handle, or a handle of another kind, gives KILN_INVALID_ARGUMENT, in destroy calls too.
// - A failed create leaves its result null.
// - Objects may be destroyed in any order, with work still queued: each keeps alive what it needs.
// - A struct that you pass in begins with its size, so that it can grow. Start from its
//   kiln_*_make function. A getter takes the size of your struct as an argument.
// - Drivers do not survive a fork. In the child of a process that used a device, only bundles work,
//   and other calls give KILN_INVALID_STATE.
// - The library never prints, exits or aborts.
#ifndef KILN_STATUS_H
#define KILN_STATUS_H

// The release of these headers. kiln_version gives the library's.
#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 1
#define KILN_VERSION_PATCH 0

#ifdef __GNUC__
#define KILN_API __attribute__((visibility("default")))
#else
#define KILN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_status {
    KILN_OK = 0,
    KILN_INVALID_ARGUMENT = 1, // The request is wrong on any device and with any bundle.
    KILN_INVALID_STATE = 2,    // The object cannot do this now: it has no memory, or is mapped.
    KILN_UNSUPPORTED = 3,      // The request makes sense, but the op or the device cannot serve it.
    KILN_OUT_OF_MEMORY = 4,
    KILN_IO_ERROR = 5,
    KILN_BAD_BUNDLE = 6,     // Damaged, not a bundle, or in a newer format.
    KILN_WRONG_DEVICE = 7,   // The bundle was built for another device or driver.
    KILN_MISSING_KERNEL = 8, // The message holds the manifest line to add.
    KILN_NO_DEVICE = 9,
    KILN_DRIVER_ERROR = 10,
    KILN_COMPILE_ERROR = 11,
    KILN_BAD_DATA = 12,    // From a wait: a run met an index out of range. The queue stays usable.
    KILN_WRONG_RESULT = 13 // From kiln_context_check_answers.
} kiln_status;

// The cause of this thread's latest failure. Never null; valid until the thread's next call.
KILN_API const char *kiln_last_error(void);

// A few words for a status, such as "invalid argument". Never null.
KILN_API const char *kiln_status_name(kiln_status status);

// The library's release, as "MAJOR.MINOR.PATCH".
KILN_API const char *kiln_version(void);

#ifdef __cplusplus
}
#endif

#endif
