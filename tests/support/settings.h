// What the environment asks of a run.
//
//   KILN_TEST_BUNDLES   Bundle files, separated by colons. The last holds the ops under test.
//   KILN_TEST_LISTING   The output of `kiln inspect --json` for each, in the same form.
//   KILN_TEST_DEVICE    Part of a device's name. By default, the best that the bundles serve.
//   KILN_TEST_SEED      Of the C tests' and the pipelines' random draws.
//   KILN_TEST_DRAWS     Calls to draw for each family of shapes. Each signature gets at least one.
//   KILN_TEST_ELEMENTS  The most elements in a drawn shape.
#ifndef SUPPORT_SETTINGS_H
#define SUPPORT_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(items) (sizeof(items) / sizeof *(items))

enum { MAX_BUNDLES = 4, MAX_PATH_BYTES = 4096 };

typedef struct path_list {
    size_t count;
    char paths[MAX_BUNDLES][MAX_PATH_BYTES];
} path_list;

path_list setting_bundles(void);
path_list setting_listings(void);
const char *setting_device(void);
uint64_t setting_seed(void);
int64_t setting_draws(void);
int64_t setting_elements(void);

// The whole file and a NUL, for the caller to free.
char *read_file(const char *path, size_t *size);

#endif
