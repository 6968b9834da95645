// A bundle holds prebuilt kernels. Opening one needs no device and reads only its index; each
// program is checked and loaded when it is first used. A bundle is safe to share between threads.
//
// Checksums catch damage, not malice. A bundle is code: open only those that you trust.
#ifndef KILN_BUNDLE_H
#define KILN_BUNDLE_H

#include <kiln/status.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_bundle kiln_bundle;

// Keeps the file open, so a new bundle may be renamed over it at any time.
KILN_API kiln_status kiln_bundle_open(const char *path, kiln_bundle **bundle);

// The bytes are not copied: they must outlive the bundle and every context that uses it.
KILN_API kiln_status kiln_bundle_open_memory(const void *bytes, size_t size, kiln_bundle **bundle);

KILN_API kiln_status kiln_bundle_destroy(kiln_bundle *bundle);

#ifdef __cplusplus
}
#endif

#endif
