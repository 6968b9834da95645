// No damage to a bundle reaches the driver.
#include "faults/application.h"
#include "support/random.h"
#include "support/settings.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static char *bytes;
static size_t size;
static struct application intact;

// The intact one stays open, which also keeps the driver from restarting for each case.
static void run_intact(void)
{
    bytes = read_file(setting_bundles().paths[0], &size);
    intact = (struct application){.path = getenv("KILN_TEST_BUNDLES")};
    cr_assert(application_run(&intact) == KILN_OK && intact.is_right, "%s", kiln_last_error());
}

static void end_intact(void)
{
    application_end(&intact);
    free(bytes);
}

TestSuite(damage, .init = run_intact, .fini = end_intact);

static bool is_refused(const char *damaged, size_t length)
{
    struct application application = {.bytes = damaged, .size = length};
    const kiln_status status = application_run(&application);
    application_end(&application);
    return status == KILN_BAD_BUNDLE;
}

Test(damage, every_truncation_is_refused)
{
    // Each ends where the allocation does, so that the sanitizer sees any read past it.
    char *room = malloc(size);
    size_t length = 0;
    while (length < size && is_refused(memcpy(room + size - length, bytes, length), length)) {
        length++;
    }
    free(room);
    cr_assert_eq(length, size, "the first %zu bytes were not refused", length);
}

// Loading a program takes milliseconds, so an application is kept for as long as it refuses: it
// reads the damaged program again each time, and the intact ones only once.
static bool is_refused_by_kept(struct application *kept)
{
    if (kept->context && application_run(kept) == KILN_BAD_BUNDLE) {
        return true;
    }
    application_end(kept);
    *kept = (struct application){.bytes = bytes, .size = size};
    return application_run(kept) == KILN_BAD_BUNDLE;
}

// The application uses every program, so there is no byte whose change could go unnoticed.
Test(damage, every_changed_byte_is_refused)
{
    struct application kept = {0};
    for (size_t at = 0; at < size; at++) {
        const char original = bytes[at];
        bytes[at] = (char)(original ^ random_between(1, 255));
        if (!is_refused_by_kept(&kept)) {
            cr_assert_fail("a change to byte %zu was not refused", at);
        }
        bytes[at] = original;
    }
    cr_assert_not(is_refused_by_kept(&kept));
    application_end(&kept);
}
