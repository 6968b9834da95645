// Random calls of every signature in the listing, so these tests serve any bundle.
#include "support/check.h"
#include "support/draw.h"

DEVICE_SUITE(properties);

static void check_engine(const engine_tests *engine)
{
    const listing *list = bundle_listing();
    int64_t count = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        count += engine_of(list->signatures[i].op) == engine;
    }
    for (int64_t round = 0; count > 0 && round <= setting_draws() / count; round++) {
        for (size_t i = 0; i < list->signature_count; i++) {
            for (size_t k = 0; k < engine->aim_count && engine_of(list->signatures[i].op) == engine;
                 k++) {
                call drawn;
                draw_call(&drawn, &list->signatures[i], &engine->aims[k], setting_elements());
                check_call(&drawn);
            }
        }
    }
}

// The listing fails if it is empty, or if it has an op that no engine claims.
Test(properties, every_signature_agrees_with_the_reference)
{
    for (const engine_tests *const *engine = all_engines; *engine; engine++) {
        check_engine(*engine);
    }
}
