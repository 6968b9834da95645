// What the table of engines must keep to.
#include "engines/table.h"

#include "recipe/planner.h"
#include "support/settings.h"

#include <criterion/criterion.h>

Test(table, rules_keep_the_numbers_that_bundles_store)
{
    static const char *const released[] = {"map",  "reduce", "softmax", "reverse",    "permute",
                                           "copy", "fill",   "pad",     "fill_border"};
    for (uint32_t number = 0; number < COUNT(released); number++) {
        const struct kiln_op_rules *rules =
            kiln_rules_of(&(struct kiln_op_record){.engine = number}, 1);
        cr_assert(rules);
        cr_expect_str_eq(rules->name, released[number]);
    }
    for (size_t a = 0; kiln_rules_at(a); a++) {
        for (size_t b = 0; b < a; b++) {
            cr_expect_eq(kiln_rules_at(a)->number == kiln_rules_at(b)->number,
                         strcmp(kiln_rules_at(a)->name, kiln_rules_at(b)->name) == 0);
        }
    }
}

// `kiln run` has one flag for each name.
static void expect_one_kind(const struct kiln_option *option)
{
    for (size_t at = 0; kiln_rules_at(at); at++) {
        const struct kiln_option *other =
            kiln_option_find(kiln_rules_at(at)->options, option->name);
        cr_expect(!other || (other->kind == KILN_OPTION_FLAG) == (option->kind == KILN_OPTION_FLAG),
                  "%s is a flag only for some ops", option->name);
    }
}

Test(table, options_fit_a_call_and_have_help)
{
    for (size_t at = 0; kiln_rules_at(at); at++) {
        const struct kiln_option *first = kiln_rules_at(at)->options;
        for (const struct kiln_option *option = first; option && option->name; option++) {
            cr_expect(option - first < KILN_MAX_OPTIONS && option->help, "%s", option->name);
            cr_expect_eq(option->words != NULL, option->kind == KILN_OPTION_WORD, "%s",
                         option->name);
            expect_one_kind(option);
        }
    }
}

Test(table, every_op_has_a_strategy_that_is_always_there_and_fits_any_space)
{
    for (size_t at = 0; kiln_rules_at(at); at++) {
        bool found = false;
        for (const struct kiln_strategy *const *row = kiln_rules_at(at)->strategies; *row; row++) {
            found |= (*row)->always && !(*row)->choose && (*row)->plan && (*row)->revision == 1;
        }
        cr_expect(found, "%s", kiln_rules_at(at)->name);
    }
}

static bool has_strategy(const kiln_bundle *bundle, const char *name)
{
    bool found = false;
    for (uint32_t kernel = 0; kernel < bundle->catalog.count[KILN_KERNELS]; kernel++) {
        found |= strcmp(bundle->catalog.kernels[kernel].strategy, name) == 0;
    }
    return found;
}

// The coverage and layers suites launch the strategies of these manifests, so none goes untested.
Test(table, every_strategy_is_in_the_engines_test_manifests)
{
    const path_list list = setting_bundles();
    kiln_bundle *bundles[COUNT(list.paths)] = {0};
    for (size_t file = 0; file < list.count; file++) {
        cr_assert_eq(kiln_bundle_open(list.paths[file], &bundles[file]), KILN_OK);
    }
    for (size_t at = 0; kiln_rules_at(at); at++) {
        for (const struct kiln_strategy *const *row = kiln_rules_at(at)->strategies; *row; row++) {
            bool found = kiln_rules_at(at)->only_in_pipelines;
            for (size_t file = 0; file < list.count; file++) {
                found |= has_strategy(bundles[file], (*row)->name);
            }
            cr_expect(found, "%s", (*row)->name);
        }
    }
    for (size_t file = 0; file < list.count; file++) {
        kiln_bundle_destroy(bundles[file]);
    }
}

Test(table, a_later_revision_has_a_name_of_its_own)
{
    cr_expect_str_eq(kiln_kernel_name("move1", "move.rows", 2, 1).text, "move1_rows2");
    cr_expect_str_eq(kiln_kernel_name("move1", "move.rows", 2, 3).text, "move1_rows2_r3");
    cr_expect_str_eq(kiln_kernel_name("sum_f32", "reduce.short", 0, 2).text, "sum_f32_short_r2");
}
