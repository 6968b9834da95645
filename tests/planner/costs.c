// The costs that planners read from kernels.
#include "planner/planning.h"
#include "support/settings.h"

#include <criterion/criterion.h>

static kiln_bundle *bundle;

static void open_nvidias_layers(void)
{
    const path_list list = setting_bundles();
    cr_assert_eq(kiln_bundle_open(list.paths[list.count - 1], &bundle), KILN_OK);
    cr_assert_str_eq(bundle->catalog.targets[0].profile, "nvidia");
}

static void close_bundle(void)
{
    kiln_bundle_destroy(bundle);
}

TestSuite(costs, .init = open_nvidias_layers, .fini = close_bundle);

static void set_cost(enum kiln_cost cost, uint32_t value)
{
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_KERNELS]; at++) {
        bundle->catalog.kernels[at].costs[cost] = value;
    }
}

static void expect_plan(int64_t m, int64_t n, int64_t k, const char *kernel, size_t launches)
{
    const struct drawn_call call = {.op = kiln_op_make("matmul"),
                                    .inputs = {kiln_desc_make(KILN_F16, 2, (int64_t[]){m, k}),
                                               kiln_desc_make(KILN_F16, 2, (int64_t[]){k, n})},
                                    .input_count = 2,
                                    .compute_units = 132};
    struct kiln_recipe recipe;
    cr_assert_eq(plan_call(bundle, 0, &call, &recipe), KILN_OK, "%s", kiln_last_error());
    cr_expect_str_eq(recipe.launches[0].kernel->name, kernel);
    cr_expect_eq(recipe.launch_count, launches, "%s: %zu launches", kernel, recipe.launch_count);
    kiln_recipe_free(&recipe);
}

Test(costs, a_bundle_that_has_none_plans_with_the_defaults)
{
    for (int cost = 0; cost < KILN_COST_COUNT; cost++) {
        set_cost((enum kiln_cost)cost, 0);
    }
    // Such a bundle is older than the smallest tile, and a planner passes over one of no columns.
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_KERNELS]; at++) {
        struct kiln_kernel *kernel = &bundle->catalog.kernels[at];
        const bool is_smallest =
            strcmp(kernel->strategy, "product.wgmma") == 0 && kernel->run == 64;
        kernel->tile = is_smallest ? 0 : kernel->tile;
    }
    expect_plan(4096, 4096, 4096, "matmul_f16_wgmma1", 1);
    expect_plan(1024, 1024, 1024, "matmul_f16_wgmma3", 1);
    expect_plan(3136, 32, 64, "matmul_f16_mma3", 1);
    expect_plan(64, 256, 8192, "matmul_f16_mma3", 2);
    expect_plan(1, 4096, 4096, "matmul_f16_vector1", 2);
}

Test(costs, an_expensive_launch_keeps_k_whole)
{
    set_cost(KILN_COST_LAUNCH_CYCLES, KILN_MAX_COST);
    expect_plan(64, 256, 8192, "matmul_f16_wgmma4", 1);
}
