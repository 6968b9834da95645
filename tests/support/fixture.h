// The bundles and the device under test, and assertions on statuses.
#ifndef SUPPORT_FIXTURE_H
#define SUPPORT_FIXTURE_H

#include "support/settings.h"

#include <criterion/criterion.h>
#include <kiln/kiln.h>

typedef struct test_fixture {
    kiln_bundle *bundles[MAX_BUNDLES];
    size_t bundle_count;
    kiln_context *context;
    kiln_queue *queue;
    bool exact_division;
} test_fixture;

extern test_fixture fixture;

void open_bundles(void);
void open_device(void);
void close_fixture(void);

// For a context like the fixture's. The bundles must be open.
kiln_context_options fixture_options(void);

const kiln_bundle *default_bundle(void);

// Replaces the fixture's context.
void use_context(const kiln_context_options *options);

// Criterion runs each test in a process of its own, with these around it.
#define BUNDLE_SUITE(name) TestSuite(name, .init = open_bundles, .fini = close_fixture)
#define DEVICE_SUITE(name) TestSuite(name, .init = open_device, .fini = close_fixture)

void require_ok(kiln_status status, const char *call, const char *file, int line);
void expect_failure(kiln_status status, kiln_status expected, const char *words, const char *call,
                    const char *file, int line);

// Ends the test unless the call succeeds.
#define OK(call) require_ok(call, #call, __FILE__, __LINE__)

// The call must give this status, and a message that holds these words.
#define FAILS(call, status, words) expect_failure(call, status, words, #call, __FILE__, __LINE__)
#define INVALID(call) FAILS(call, KILN_INVALID_ARGUMENT, "")

#define LIST(type, ...)                                                                            \
    (const type[])                                                                                 \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define LIST_COUNT(type, ...) (sizeof(LIST(type, __VA_ARGS__)) / sizeof(type))
#define DESC(type, ...)                                                                            \
    kiln_desc_make(type, (int32_t)LIST_COUNT(int64_t, __VA_ARGS__), LIST(int64_t, __VA_ARGS__))
#define SCALAR_DESC(type) kiln_desc_make(type, 0, NULL)

#endif
