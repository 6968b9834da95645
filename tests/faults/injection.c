// Each allocation and each OpenCL call fails in its turn.
#include "faults/application.h"
#include "faults/wraps.h"

#include <criterion/criterion.h>
#include <stdlib.h>

// No folder can be made here, so nothing is kept and every start bakes.
#define NO_FOLDER "/dev/null/baked"

static struct application keeper;

// This keeps the driver from restarting for each case.
static void start_keeper(void)
{
    keeper = (struct application){.path = getenv("KILN_TEST_BUNDLES")};
    cr_assert_eq(application_run(&keeper), KILN_OK, "%s", kiln_last_error());
}

static void end_keeper(void)
{
    application_end(&keeper);
}

TestSuite(injection, .init = start_keeper, .fini = end_keeper);

// A platform that fails is passed over, so its failure shows as a lack of devices, if at all.
static bool is_reported(const struct resource *resource, kiln_status status, bool bakes)
{
    if (resource == &heap) {
        return status == KILN_OUT_OF_MEMORY;
    }
    if (strcmp(resource->name, "clGetDeviceIDs") == 0) {
        return status == KILN_NO_DEVICE || status == KILN_OK;
    }
    // The calls fail with CL_OUT_OF_RESOURCES, which a bake takes for a shortage.
    const bool is_expected = status == KILN_DRIVER_ERROR || (bakes && status == KILN_OUT_OF_MEMORY);
    return is_expected && strstr(kiln_last_error(), resource->name);
}

// Keeping a kernel object for later, clearing its arguments and one question to the device are
// optional. So are the waits with which a check of answers destroys its own runner and queue.
static bool may_be_harmless(const char *name, const struct application *application)
{
    const bool is_wait = strcmp(name, "clFinish") == 0 || strcmp(name, "clWaitForEvents") == 0;
    return strcmp(name, "realloc") == 0 || strcmp(name, "clSetKernelArg") == 0 ||
           strcmp(name, "clGetDeviceInfo") == 0 || (is_wait && application->check_hid_a_fault);
}

// Returns whether the application made that many calls.
static bool fail_call(struct resource *resource, long failing, const char *bake_folder)
{
    struct application application = {.bake_folder = bake_folder};
    application.path = getenv(bake_folder ? "KILN_TEST_SOURCE_BUNDLE" : "KILN_TEST_BUNDLES");
    heap = driver = (struct resource){0};
    resource->failing = failing;
    const kiln_status status = application_run(&application);
    const bool is_unharmed = status == KILN_OK && application.is_right;
    const bool sound = resource->name
                           ? is_reported(resource, status, bake_folder != NULL) ||
                                 (is_unharmed && may_be_harmless(resource->name, &application))
                           : is_unharmed;
    application_end(&application);
    resource->failing = 0;
    const long blocks = heap.held;
    const long references = driver.held;
    cr_assert(sound, "call %ld, %s, gave %s: %s", failing, resource->name, kiln_status_name(status),
              kiln_last_error());
    cr_assert(blocks == 0 && references == 0, "call %ld, %s, leaked %ld blocks and %ld references",
              failing, resource->name, blocks, references);
    return resource->name;
}

static long fail_each_call(struct resource *resource, const char *bake_folder)
{
    long failed = 0;
    while (fail_call(resource, failed + 1, bake_folder)) {
        failed++;
    }
    return failed;
}

Test(injection, each_allocation)
{
    cr_assert_gt(fail_each_call(&heap, NULL), 20);
}

Test(injection, each_allocation_while_baking)
{
    cr_assert_gt(fail_each_call(&heap, NO_FOLDER), 20);
}

Test(injection, each_opencl_call)
{
    cr_assert_gt(fail_each_call(&driver, NULL), 40);
}

Test(injection, each_opencl_call_while_baking)
{
    cr_assert_gt(fail_each_call(&driver, NO_FOLDER), 40);
}

Test(injection, running_a_plan_again_allocates_nothing)
{
    kiln_plan_info info;
    cr_assert(kiln_plan_get_info(keeper.plan, &info, sizeof info) == KILN_OK &&
              info.scratch_bytes > 0);
    heap = driver = (struct resource){0};
    const kiln_status status =
        kiln_plan_run(keeper.plan, keeper.queue, &keeper.input, 1, keeper.output);
    const kiln_status of_pipeline =
        kiln_plan_run_multi(keeper.pipeline, keeper.queue, &keeper.input, 1,
                            (kiln_tensor *[]){keeper.output, keeper.second_output}, 2);
    const long allocations = heap.calls;
    cr_assert(status == KILN_OK && of_pipeline == KILN_OK && allocations == 0 && driver.held == 0);
}

Test(injection, a_pipelines_first_run_allocates_nothing)
{
    struct application alone = {.path = keeper.path};
    const kiln_desc input = kiln_desc_make(KILN_U8, 1, (int64_t[]){1 << 20});
    const kiln_desc output = kiln_desc_make(KILN_U64, 0, NULL);
    const kiln_op op = kiln_op_make("sums");
    kiln_queue *queue = NULL;
    kiln_plan_info info;
    cr_assert_not(kiln_context_open(alone.path, &alone.context) ||
                  kiln_context_get_queue(alone.context, &queue) ||
                  kiln_tensor_create(alone.context, &input, &alone.input) ||
                  kiln_tensor_create(alone.context, &output, &alone.output) ||
                  kiln_tensor_create(alone.context, &output, &alone.second_output) ||
                  kiln_plan_create_multi(alone.context, &op, (const kiln_desc *[]){&input}, 1,
                                         (const kiln_desc *[]){&output, &output}, 2,
                                         &alone.pipeline) ||
                  kiln_plan_get_info(alone.pipeline, &info, sizeof info));
    heap = driver = (struct resource){0};
    const kiln_status status =
        kiln_plan_run_multi(alone.pipeline, queue, &alone.input, 1,
                            (kiln_tensor *[]){alone.output, alone.second_output}, 2);
    const bool is_free = heap.calls == 0 && driver.held == 0;
    application_end(&alone);
    cr_assert(status == KILN_OK && info.scratch_bytes > 0 && is_free);
}

// Otherwise many queued calls take quadratic time in PoCL.
Test(injection, a_repeated_call_reuses_its_kernel_objects)
{
    for (int call = 0; call < 2; call++) {
        driver = (struct resource){0};
        cr_assert_eq(
            kiln_reduce(keeper.queue, "sum", keeper.input, NULL, 0, KILN_ALL_AXES, keeper.output),
            KILN_OK);
        cr_assert(call == 0 ? driver.held > 0 : driver.held == 0);
    }
}
