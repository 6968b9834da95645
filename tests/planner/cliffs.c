// Kinds of call that a careless plan gives to a few work-items, or to a general kernel.
#include "planner/planning.h"
#include "support/random.h"
#include "support/settings.h"

#include <criterion/criterion.h>

enum { COMPUTE_UNITS = 16 };

static kiln_bundle *bundle;

static void open_bundle(void)
{
    cr_assert_eq(kiln_bundle_open(setting_bundles().paths[0], &bundle), KILN_OK, "%s",
                 kiln_last_error());
}

static void close_bundle(void)
{
    kiln_bundle_destroy(bundle);
}

TestSuite(cliffs, .init = open_bundle, .fini = close_bundle);

// Under every profile, the first launch must be a fast kernel with work for each compute unit.
static void check_is_spread(const char *op, const int64_t *shape, const int64_t *strides,
                            size_t axis_count)
{
    struct drawn_call call = {.op = kiln_op_make(op),
                              .axes = {0, 1, 2},
                              .inputs = {kiln_desc_make(KILN_F32, 3, shape)},
                              .input_count = 1,
                              .compute_units = COMPUTE_UNITS};
    call.op.axes = call.axes;
    call.op.axis_count = axis_count;
    call.inputs[0].strided = 1;
    memcpy(call.inputs[0].strides, strides, 3 * sizeof *strides);
    for (uint32_t target = 0; target < bundle->catalog.count[KILN_TARGETS]; target++) {
        struct kiln_recipe recipe;
        cr_assert_eq(plan_call(bundle, target, &call, &recipe), KILN_OK, "%s", kiln_last_error());
        const struct kiln_launch *first = recipe.launches;
        const size_t groups = first->grid[0] / first->group * first->grid[1];
        cr_assert(groups >= COMPUTE_UNITS && !strstr(first->kernel->strategy, "general"),
                  "%s of %s has %zu work-groups of %s under %s", op, KILN_SHAPE(call.inputs[0]),
                  groups, first->kernel->strategy, bundle->catalog.targets[target].profile);
        kiln_recipe_free(&recipe);
    }
}

Test(cliffs, spare_a_sum_of_many_short_rows)
{
    for (int64_t draw = 0; draw < setting_draws(); draw++) {
        const int64_t row = random_between(16, 200);
        const int64_t rows = random_between(500, 2000);
        check_is_spread("sum", (int64_t[]){random_between(200, 900), rows, row},
                        (int64_t[]){(rows + 1) * (row + 2), row + 2, 1}, 3);
    }
}

Test(cliffs, spare_a_sum_whose_kept_axes_are_transposed)
{
    for (int64_t draw = 0; draw < setting_draws(); draw++) {
        const int64_t outer = random_between(2, 20);
        const int64_t inner = random_between(300, 900);
        check_is_spread("sum", (int64_t[]){random_between(9000, 20000), inner, outer},
                        (int64_t[]){inner * outer, 1, inner}, 1);
    }
}

Test(cliffs, spare_a_softmax_of_a_few_long_rows)
{
    for (int64_t draw = 0; draw < setting_draws(); draw++) {
        const int64_t rows = random_length(1, 40);
        check_is_spread("softmax", (int64_t[]){random_between(1 << 20, 1 << 22), rows, 1},
                        (int64_t[]){rows, 1, 1}, 1);
    }
}
