#include "support/settings.h"

#include "reference/array.h"

#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static path_list paths_from(const char *variable)
{
    path_list list = {0};
    const char *rest = getenv(variable);
    cr_assert(rest && *rest, "set %s", variable);
    while (*rest) {
        const size_t length = strcspn(rest, ":");
        cr_assert(list.count < MAX_BUNDLES && length < MAX_PATH_BYTES, "%s is too long", variable);
        memcpy(list.paths[list.count++], rest, length);
        rest += length + (rest[length] == ':');
    }
    return list;
}

static uint64_t number_from(const char *variable, uint64_t fallback)
{
    const char *text = getenv(variable);
    return text && *text ? strtoull(text, NULL, 0) : fallback;
}

path_list setting_bundles(void)
{
    return paths_from("KILN_TEST_BUNDLES");
}

path_list setting_listings(void)
{
    return paths_from("KILN_TEST_LISTING");
}

const char *setting_device(void)
{
    return getenv("KILN_TEST_DEVICE");
}

uint64_t setting_seed(void)
{
    return number_from("KILN_TEST_SEED", 1);
}

int64_t setting_draws(void)
{
    return (int64_t)number_from("KILN_TEST_DRAWS", 100);
}

int64_t setting_elements(void)
{
    return (int64_t)number_from("KILN_TEST_ELEMENTS", 200000);
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file, "cannot open %s", path);
    cr_assert(fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    rewind(file);
    char *bytes = allocate(*size + 1);
    cr_assert(fread(bytes, 1, *size, file) == *size, "cannot read %s", path);
    fclose(file);
    return bytes;
}

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    (void)tests;
    printf("KILN_TEST_SEED=%" PRIu64 "\n", setting_seed());
    fflush(stdout);
}
