// A folder of baked programs, a file each, named by content. Files appear by rename and are
// checked when read, so any number of processes may share the folder with no lock.
#ifndef KILN_BAKE_STORE_H
#define KILN_BAKE_STORE_H

#include "bake/bake.h"

// False if the program is not there, or is damaged.
bool kiln_store_get(const char *folder, struct kiln_digest key, struct kiln_baked *baked);

// Refuses a program that alone is over `limit` bytes.
kiln_status kiln_store_put(const char *folder, uint64_t limit, struct kiln_digest key,
                           const struct kiln_baked *baked);

// Removes the least recently used programs until the folder is within `limit` bytes. Files that the
// store did not write are neither counted nor touched.
void kiln_store_trim(const char *path, uint64_t limit);

#endif
