// Choosing a device, and the lives of contexts and what is made from them.
#include "support/random.h"
#include "support/tensors.h"

#include <ctype.h>
#include <stdlib.h>

DEVICE_SUITE(contexts);

static kiln_status try_options(const kiln_context_options *options)
{
    kiln_context *context = NULL;
    const kiln_status status = kiln_context_create(options, &context);
    if (status == KILN_OK) {
        OK(kiln_context_destroy(context));
    }
    return status;
}

static int32_t index_of(const kiln_device_info *device, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        kiln_device_info info;
        OK(kiln_device_get_info(i, &info, sizeof info));
        if (strcmp(info.name, device->name) == 0) {
            return (int32_t)i;
        }
    }
    cr_assert_fail("%s is not listed", device->name);
    return -1;
}

Test(contexts, filters_choose_the_device)
{
    kiln_device_info device;
    size_t count = 0;
    OK(kiln_device_count(&count));
    cr_expect(kiln_device_get_info(count, &device, sizeof device) != KILN_OK);
    OK(kiln_context_get_device(fixture.context, &device, sizeof device));
    cr_expect(device.kind != KILN_DEVICE_ANY && device.compute_units && device.max_group_size);
    cr_expect(device.max_tensor_bytes > 0 && *device.driver_version && *device.platform_name);

    kiln_context_options good = fixture_options();
    good.device_kind = device.kind;
    good.device_index = index_of(&device, count);
    good.device_name = device.name + 1;
    for (char *letter = device.name; *letter; letter++) {
        *letter = (char)(isupper(*letter) ? tolower(*letter) : toupper(*letter));
    }
    OK(try_options(&good));
    good.device_name = device.platform_name;
    OK(try_options(&good));
    good.device_name = device.platform_version;
    OK(try_options(&good));

    kiln_context_options wrong[] = {good, good, good, good, good, good};
    wrong[0].device_name = "no such device";
    FAILS(try_options(&wrong[0]), KILN_NO_DEVICE, "no such device");
    wrong[1].device_index = (int32_t)count;
    FAILS(try_options(&wrong[1]), KILN_NO_DEVICE, "");
    wrong[2].device_kind = device.kind == KILN_DEVICE_CPU ? KILN_DEVICE_GPU : KILN_DEVICE_CPU;
    FAILS(try_options(&wrong[2]), KILN_NO_DEVICE, "");
    wrong[3].tag = "another build";
    FAILS(try_options(&wrong[3]), KILN_WRONG_DEVICE, "another build");
    wrong[4].size = 0;
    INVALID(try_options(&wrong[4]));
    wrong[5].bundles = NULL;
    INVALID(try_options(&wrong[5]));
}

static void expect_context_works(kiln_context *context)
{
    const kiln_desc desc = DESC(KILN_I32, 2);
    int32_t values[] = {3, -4};
    kiln_queue *queue = NULL;
    kiln_tensor *tensor = NULL;
    OK(kiln_context_get_queue(context, &queue));
    OK(kiln_tensor_create(context, &desc, &tensor));
    OK(kiln_tensor_write(tensor, queue, values, sizeof values));
    OK(multiply(queue, tensor, tensor, tensor));
    OK(kiln_tensor_read(tensor, queue, values, sizeof values));
    cr_expect(values[0] == 9 && values[1] == 16);
    DESTROY(tensor);
}

static void expect_contexts_do_not_mix(kiln_context *other)
{
    const kiln_desc desc = DESC(KILN_I32, 2);
    kiln_queue *foreign_queue = NULL;
    kiln_tensor *foreign = NULL;
    kiln_tensor *own = tensor_new(desc);
    int32_t values[2];
    OK(kiln_context_get_queue(other, &foreign_queue));
    OK(kiln_tensor_create(other, &desc, &foreign));
    INVALID(multiply(fixture.queue, own, foreign, own));
    INVALID(multiply(fixture.queue, own, own, foreign));
    INVALID(multiply(foreign_queue, own, own, own));
    INVALID(kiln_tensor_read(own, foreign_queue, values, sizeof values));
    DESTROY(own, foreign);
}

Test(contexts, several_work_at_once_and_again)
{
    const path_list list = setting_bundles();
    const char *path = list.paths[list.count - 1];
    size_t size = 0;
    char *bytes = read_file(path, &size);
    kiln_bundle *bundle = NULL;
    OK(kiln_bundle_open_memory(bytes, size, &bundle));
    kiln_context_options options = fixture_options();
    options.bundles = &bundle;
    options.bundle_count = 1;
    for (int round = 0; round < 3; round++) {
        kiln_context *second = NULL;
        OK(round == 1 ? kiln_context_open(path, &second) : kiln_context_create(&options, &second));
        expect_context_works(second);
        expect_context_works(fixture.context);
        expect_contexts_do_not_mix(second);
        OK(kiln_context_destroy(second));
    }
    OK(kiln_bundle_destroy(bundle));
    free(bytes);

    options = fixture_options();
    use_context(&options);
    expect_context_works(fixture.context);
}

typedef struct objects {
    kiln_bundle *bundle;
    kiln_context *context;
    kiln_queue *queue;
    kiln_queue *default_queue;
    kiln_plan *plan;
    kiln_event *event;
    kiln_tensor *parent;
    kiln_tensor *view;
    kiln_tensor *sum;
} objects;

enum { ONES = 1 << 21, DESTROYED_OBJECTS = 7 };

// Leaves a two-stage sum queued, with the default queue waiting for it.
static objects start_work(void)
{
    objects all = {0};
    const path_list list = setting_bundles();
    const kiln_desc ones = DESC(KILN_F32, ONES);
    const kiln_desc *inputs = &ones;
    const kiln_desc scalar = SCALAR_DESC(KILN_F32);
    kiln_op fill = kiln_op_make("fill");
    fill.value = kiln_int(1);
    kiln_op sum = kiln_op_make("sum");
    sum.flags = KILN_ALL_AXES;
    kiln_context_options options = fixture_options();
    options.bundles = &all.bundle;
    options.bundle_count = 1;

    OK(kiln_bundle_open(list.paths[list.count - 1], &all.bundle));
    OK(kiln_context_create(&options, &all.context));
    OK(kiln_context_get_queue(all.context, &all.default_queue));
    OK(kiln_queue_create(all.context, &all.queue));
    OK(kiln_tensor_create(all.context, &ones, &all.parent));
    OK(kiln_tensor_view(all.parent, &ones, 0, &all.view));
    OK(kiln_tensor_create(all.context, &scalar, &all.sum));
    OK(kiln_plan_create(all.context, &sum, &inputs, 1, &scalar, &all.plan));
    OK(kiln_run(all.queue, &fill, NULL, 0, all.parent));
    OK(kiln_plan_run(all.plan, all.queue, &all.view, 1, all.sum));
    OK(kiln_queue_record(all.queue, &all.event));
    OK(kiln_queue_wait(all.default_queue, all.event));
    return all;
}

static kiln_status destroy_one(const objects *all, int32_t which)
{
    switch (which) {
    case 0:
        return kiln_bundle_destroy(all->bundle);
    case 1:
        return kiln_context_destroy(all->context);
    case 2:
        return kiln_queue_destroy(all->queue);
    case 3:
        return kiln_plan_destroy(all->plan);
    case 4:
        return kiln_event_destroy(all->event);
    case 5:
        return kiln_tensor_destroy(all->parent);
    default:
        return kiln_tensor_destroy(all->view);
    }
}

Test(contexts, objects_die_in_any_order_with_work_queued)
{
    for (int round = 0; round < 12; round++) {
        const objects all = start_work();
        int32_t order[DESTROYED_OBJECTS];
        random_order(order, DESTROYED_OBJECTS);
        for (size_t i = 0; i < COUNT(order); i++) {
            OK(destroy_one(&all, order[i]));
        }
        // The last tensor keeps the default queue, and the bundle for a kernel not yet loaded.
        float result = 0;
        OK(multiply(all.default_queue, all.sum, all.sum, all.sum));
        OK(kiln_tensor_read(all.sum, all.default_queue, &result, sizeof result));
        cr_expect(result == (float)ONES * ONES, "round %d gave %g", round, result);
        OK(multiply(all.default_queue, all.sum, all.sum, all.sum));
        DESTROY(all.sum);
    }
}
