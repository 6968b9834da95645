// Calls that need neither a bundle nor a device.
#include "reference/number.h"
#include "support/fixture.h"

#include <pthread.h>
#include <stdio.h>

Test(names, types_have_names_and_sizes)
{
    for (kiln_type type = KILN_BOOL; type <= KILN_QI16; type++) {
        cr_expect_str_eq(kiln_type_name(type), facts_of(type)->name);
        cr_expect(kiln_type_size(type) == facts_of(type)->size, "%s", facts_of(type)->name);
        cr_expect(kiln_type_from_name(facts_of(type)->name) == type, "%s", facts_of(type)->name);
    }
    cr_expect(kiln_type_from_name("Bf16") == KILN_BF16);
    const char *const unknown_names[] = {"", "f3", "f320", "float32", NULL};
    for (size_t i = 0; i < COUNT(unknown_names); i++) {
        cr_expect(kiln_type_from_name(unknown_names[i]) == KILN_NO_TYPE, "name %zu", i);
    }
    const int unknown_types[] = {KILN_NO_TYPE, LAST_TYPE + 1, -1};
    for (size_t i = 0; i < COUNT(unknown_types); i++) {
        cr_expect(kiln_type_size((kiln_type)unknown_types[i]) == 0);
        cr_expect(kiln_type_name((kiln_type)unknown_types[i]) == NULL);
    }
}

Test(names, statuses_and_the_release_have_names)
{
    cr_expect_str_eq(kiln_status_name(KILN_INVALID_ARGUMENT), "invalid argument");
    for (kiln_status status = KILN_OK; status <= KILN_WRONG_RESULT; status++) {
        for (kiln_status other = KILN_OK; other < status; other++) {
            cr_expect_str_neq(kiln_status_name(status), kiln_status_name(other));
        }
    }
    cr_expect(kiln_status_name((kiln_status)99) != NULL);

    char release[32];
    snprintf(release, sizeof release, "%d.%d.%d", KILN_VERSION_MAJOR, KILN_VERSION_MINOR,
             KILN_VERSION_PATCH);
    cr_expect_str_eq(kiln_version(), release);
}

static void *fail_on_another_file(void *has_own_message)
{
    kiln_bundle *bundle = NULL;
    *(bool *)has_own_message = kiln_last_error() && !strstr(kiln_last_error(), "first.kiln") &&
                               kiln_bundle_open("second.kiln", &bundle) != KILN_OK &&
                               strstr(kiln_last_error(), "second.kiln");
    return NULL;
}

Test(names, each_thread_has_its_own_message)
{
    kiln_bundle *bundle = NULL;
    FAILS(kiln_bundle_open("first.kiln", &bundle), KILN_IO_ERROR, "first.kiln");
    const char *message = kiln_last_error();
    pthread_t thread;
    bool has_own_message = false;
    cr_assert(pthread_create(&thread, NULL, fail_on_another_file, &has_own_message) == 0);
    cr_assert(pthread_join(thread, NULL) == 0);
    cr_expect(has_own_message);
    cr_expect(strstr(message, "first.kiln"));
}
