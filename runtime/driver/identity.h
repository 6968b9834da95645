// Decides which of a bundle's targets serves a device.
#ifndef KILN_DRIVER_IDENTITY_H
#define KILN_DRIVER_IDENTITY_H

#include "bundle/bundle.h"
#include "driver/device.h"

// No one string identifies a driver, so a driver's binaries record all of the first
// KILN_DRIVER_KEYS. The others are for offline binaries, and for choosing a profile.
enum { KILN_DRIVER_KEYS = 6, KILN_IDENTITY_KEYS = 9 };

struct kiln_identity {
    const char *values[KILN_IDENTITY_KEYS];
};

extern const char *const kiln_identity_names[KILN_IDENTITY_KEYS];

// The result points into `device` and `tag`, which may be null.
struct kiln_identity kiln_identity_of(const struct kiln_device *device, const char *tag);

// The targets of that kind that serve the device. The later of two equally specific ones comes
// first.
struct kiln_target_list kiln_identity_targets(const struct kiln_catalog *catalog,
                                              enum kiln_target_kind kind,
                                              const struct kiln_identity *identity);

// Sets a message that says how the nearest of the bundle's binaries differs from this device.
void kiln_identity_explain(const kiln_bundle *bundle, const struct kiln_identity *identity);

#endif
