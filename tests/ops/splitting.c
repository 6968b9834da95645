// Jobs beyond the largest launch, with the limit lowered until small jobs are.
#include "support/check.h"
#include "support/draw.h"
#include "support/random.h"

BUNDLE_SUITE(splitting);

static const signature *draw_signature(const engine_tests *engine)
{
    const listing *list = bundle_listing();
    const signature *chosen = NULL;
    int64_t seen = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        if (engine_of(list->signatures[i].op) == engine && one_in(++seen)) {
            chosen = &list->signatures[i];
        }
    }
    return chosen;
}

// Tells whether the call took more launches than the two of an ordinary reduction.
static bool check_split(const signature *types, const aim *target, int64_t limit)
{
    call drawn;
    draw_call(&drawn, types, target, 60 * limit);
    kiln_plan *plan = plan_call(&drawn);
    if (!plan) {
        return false;
    }
    check_plan(&drawn, plan);
    const bool is_split = info_of(plan).launches > 2;
    OK(kiln_plan_destroy(plan));
    return is_split;
}

// Tells whether any call was split.
static bool check_engine(const engine_tests *engine, int64_t limit)
{
    bool is_split = false;
    for (size_t draw = 0; draw < (size_t)(1 + setting_draws() / 10) * engine->aim_count; draw++) {
        is_split |=
            check_split(draw_signature(engine), &engine->aims[draw % engine->aim_count], limit);
    }
    return is_split;
}

Test(splitting, every_engine_agrees_across_launches)
{
    // The first is the least that a context allows.
    static const int64_t limits[] = {256, 1000, 4096};
    for (size_t i = 0; i < COUNT(limits); i++) {
        kiln_context_options options = fixture_options();
        options.max_launch_elements = (uint64_t)limits[i];
        use_context(&options);
        for (const engine_tests *const *engine = all_engines; *engine; engine++) {
            cr_expect(!draw_signature(*engine) || check_engine(*engine, limits[i]),
                      "no call of %s was split at %d elements", (*engine)->name, (int)limits[i]);
        }
    }
}
