// Plans calls until it has launched, and checked, every kernel that the listing names.
#include "support/check.h"
#include "support/draw.h"

DEVICE_SUITE(coverage);

enum { MAX_PASSES = 300 };

static bool launched[MAX_LISTED];

// Tells whether the kernel is new.
static bool note_launch(const char *kernel)
{
    const listing *list = bundle_listing();
    bool is_listed = *kernel == '\0';
    bool is_new = false;
    for (size_t i = 0; i < list->kernel_count; i++) {
        if (strcmp(list->kernels[i].name, kernel) == 0) {
            is_listed = true;
            is_new = is_new || !launched[i];
            launched[i] = true;
        }
    }
    cr_assert(is_listed, "%s is not in the listing", kernel);
    return is_new;
}

static void launch_if_new(const call *drawn)
{
    kiln_plan *plan = plan_call(drawn);
    if (!plan) {
        return;
    }
    const kiln_plan_info info = info_of(plan);
    if (element_count(&drawn->output.desc) > 0) {
        const bool first_is_new = note_launch(info.kernel);
        if (note_launch(info.finish_kernel) || first_is_new) {
            check_plan(drawn, plan);
        }
    }
    OK(kiln_plan_destroy(plan));
}

static void draw_everything(void)
{
    const listing *list = bundle_listing();
    for (size_t i = 0; i < list->signature_count; i++) {
        const engine_tests *engine = engine_of(list->signatures[i].op);
        // Backwards, so that the shapes of no elements, which come first, do not claim a kernel.
        for (size_t a = engine->aim_count; a-- > 0;) {
            call drawn;
            draw_call(&drawn, &list->signatures[i], &engine->aims[a], setting_elements());
            launch_if_new(&drawn);
        }
    }
}

static size_t kernels_left(void)
{
    size_t count = 0;
    for (size_t i = 0; i < bundle_listing()->kernel_count; i++) {
        count += !launched[i];
    }
    return count;
}

Test(coverage, every_strategy_and_kernel_is_launched)
{
    for (int pass = 0; pass < MAX_PASSES && kernels_left() > 0; pass++) {
        draw_everything();
    }
    const listing *list = bundle_listing();
    for (size_t i = 0; i < list->kernel_count; i++) {
        cr_expect(launched[i], "%s of strategy %s was never launched", list->kernels[i].name,
                  list->kernels[i].strategy);
    }
}
