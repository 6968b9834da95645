// Jobs beyond the largest launch, with the limit lowered until small jobs are.
#include "support/check.h"
#include "support/draw.h"
#include "support/random.h"

BUNDLE_SUITE(splitting);

static const signature *draw_signature(op_family family)
{
    const listing *list = bundle_listing();
    const signature *chosen = NULL;
    int64_t seen = 0;
    for (size_t i = 0; i < list->signature_count; i++) {
        if (family_of(list->signatures[i].op) == family && one_in(++seen)) {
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

Test(splitting, every_family_agrees_across_launches)
{
    static const int64_t limits[] = {100, 1000, 4096};
    bool is_split[FAMILY_PAD + 1] = {false};
    for (size_t i = 0; i < COUNT(limits); i++) {
        kiln_context_options options = fixture_options();
        options.max_launch_elements = (uint64_t)limits[i];
        use_context(&options);
        for (int64_t draw = 0; draw < (1 + setting_draws() / 10) * (int64_t)aim_count; draw++) {
            const aim *target = &aims[(size_t)draw % aim_count];
            const signature *types = draw_signature(target->family);
            if (types && check_split(types, target, limits[i])) {
                is_split[target->family] = true;
            }
        }
    }
    for (op_family family = FAMILY_MAP; family <= FAMILY_PAD; family++) {
        cr_expect(is_split[family] || !draw_signature(family), "family %d never split", family);
    }
}
