// What every plan keeps to, under each profile of a source bundle.
#include "engines/table.h"
#include "planner/planning.h"
#include "support/random.h"
#include "support/settings.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static kiln_bundle *bundle;

static void open_bundle(void)
{
    cr_assert_eq(kiln_bundle_open(setting_bundles().paths[0], &bundle), KILN_OK, "%s",
                 kiln_last_error());
    cr_assert_geq(bundle->catalog.count[KILN_TARGETS], 2);
}

static void close_bundle(void)
{
    kiln_bundle_destroy(bundle);
}

TestSuite(launches, .init = open_bundle, .fini = close_bundle);

static uint64_t scratch_allowed(const kiln_desc *input)
{
    int64_t bytes = (int64_t)kiln_type_size(input->type);
    for (int32_t axis = 0; axis < input->rank; axis++) {
        bytes *= input->shape[axis];
    }
    return (uint64_t)kiln_max(bytes / 100, 1 << 20);
}

static bool grids_fit(const struct kiln_recipe *recipe)
{
    bool fit = true;
    for (size_t at = 0; at < recipe->launch_count; at++) {
        const struct kiln_launch *launch = &recipe->launches[at];
        const struct kiln_program *program = &bundle->catalog.programs[launch->kernel->program];
        fit = fit && launch->job_size == kiln_strategy_of(launch->kernel)->job_bytes;
        fit = fit && launch->group == program->group && launch->grid[0] % launch->group == 0;
        for (int dimension = 0; dimension < 2; dimension++) {
            fit = fit && launch->grid[dimension] >= 1 &&
                  launch->grid[dimension] <= program->max_global;
        }
    }
    return fit;
}

static bool is_too_long_for_softmax(const struct drawn_call *drawn)
{
    const int64_t length = drawn->inputs[0].shape[drawn->axes[0]];
    return strstr(drawn->op.name, "softmax") && length > 1 << 30;
}

static void check_plan(uint32_t target, const struct kiln_signature *signature, int64_t elements)
{
    struct drawn_call drawn;
    struct kiln_recipe recipe;
    draw_call(&bundle->catalog, signature, elements, &drawn);
    const kiln_status status = plan_call(bundle, target, &drawn, &recipe);
    const char *fault = NULL;
    if (is_too_long_for_softmax(&drawn)) {
        fault = status == KILN_UNSUPPORTED ? NULL : "it was not refused";
    } else if (status != KILN_OK) {
        fault = kiln_last_error();
    } else if (!grids_fit(&recipe)) {
        fault = "a grid does not fit its program";
    } else if (recipe.arena_bytes > scratch_allowed(&drawn.inputs[0])) {
        fault = "it takes too much scratch";
    } else if (recipe.launch_count == 0 && drawn.input_count > 0) {
        fault = "it launches nothing";
    }
    kiln_recipe_free(&recipe);
    cr_assert_null(fault, "%s on %s %s, %zu axes from %d, profile %s: %s", signature->op,
                   kiln_type_name(drawn.output.type), KILN_SHAPE(drawn.output), drawn.op.axis_count,
                   drawn.axes[0], bundle->catalog.targets[target].profile, fault);
}

// A tuning table, or a damaged bundle, may give any of these.
static void draw_costs(void)
{
    for (int cost = 0; cost < KILN_COST_COUNT; cost++) {
        const int64_t values[] = {1, KILN_MAX_COST, random_length(1, KILN_MAX_COST)};
        const uint32_t value = (uint32_t)RANDOM_ITEM(values);
        for (uint32_t at = 0; at < bundle->catalog.count[KILN_KERNELS]; at++) {
            bundle->catalog.kernels[at].costs[cost] = value;
        }
    }
}

static void check_plans(int64_t draws)
{
    const struct kiln_catalog *catalog = &bundle->catalog;
    for (uint32_t at = 0; at < catalog->count[KILN_SIGNATURES]; at++) {
        const struct kiln_signature *signature = &catalog->signatures[at];
        const bool narrow_index =
            kiln_catalog_op(catalog, signature->op)->gives_index && signature->output != KILN_I64;
        for (int64_t draw = 0; *signature->family && draw < draws; draw++) {
            const uint32_t target = (uint32_t)draw % catalog->count[KILN_TARGETS];
            const int64_t most = narrow_index ? INT32_MAX : INT64_C(1) << 36;
            check_plan(target, signature, one_in(4) ? most : random_length(1 << 10, most));
        }
    }
}

Test(launches, keep_their_grids_and_scratch_within_bounds)
{
    check_plans(setting_draws());
}

Test(launches, keep_those_bounds_at_any_costs)
{
    enum { DRAWS = 16 };
    for (int64_t drawn = 0; drawn < setting_draws(); drawn += DRAWS) {
        draw_costs();
        check_plans(DRAWS);
    }
}

static const char *strategy_of_a_product(uint32_t target)
{
    const kiln_desc vector = kiln_desc_make(KILN_U8, 1, (int64_t[]){1 << 20});
    const struct drawn_call call = {
        .op = kiln_op_make("mul"), .inputs = {vector, vector}, .input_count = 2};
    struct kiln_recipe recipe;
    const kiln_status status = plan_call(bundle, target, &call, &recipe);
    const char *strategy =
        status == KILN_OK ? recipe.launches[0].kernel->strategy : kiln_status_name(status);
    kiln_recipe_free(&recipe);
    return strategy;
}

static void revise_kernels(bool general)
{
    for (uint32_t at = 0; at < bundle->catalog.count[KILN_KERNELS]; at++) {
        struct kiln_kernel *kernel = &bundle->catalog.kernels[at];
        kernel->revision += (strstr(kernel->strategy, "general") != NULL) == general ? 1000 : 0;
    }
}

Test(launches, skip_a_kernel_of_an_unknown_revision)
{
    cr_assert_str_eq(strategy_of_a_product(0), "map.flat");
    revise_kernels(false);
    cr_assert_str_eq(strategy_of_a_product(0), "map.general");
    revise_kernels(true);
    cr_assert_str_eq(strategy_of_a_product(0), kiln_status_name(KILN_MISSING_KERNEL));
}

// pad.rows writes its box front to back, so a cut across an inner axis must not reach it.
Test(launches, pad_an_input_with_a_huge_inner_stride_in_tiles)
{
    struct drawn_call call = {.op = kiln_op_make("pad"),
                              .inputs = {kiln_desc_make(KILN_U8, 3, (int64_t[]){2, 4, 64})},
                              .input_count = 1};
    call.op.before[2] = call.op.after[2] = 1;
    call.inputs[0].strided = 1;
    for (int64_t stride = 1 << 10; stride <= 1 << 29; stride <<= 19) {
        struct kiln_recipe recipe;
        memcpy(call.inputs[0].strides, (int64_t[]){64, stride, 1}, 3 * sizeof(int64_t));
        cr_assert_eq(plan_call(bundle, 0, &call, &recipe), KILN_OK, "%s", kiln_last_error());
        cr_assert_str_eq(recipe.launches[recipe.launch_count - 1].kernel->strategy,
                         stride == 1 << 29 ? "pad.tiles" : "pad.rows");
        kiln_recipe_free(&recipe);
    }
}
