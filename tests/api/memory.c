// Allocation, mapping, import, reading and writing.
#include "support/data.h"
#include "support/draw.h"
#include "support/layout.h"
#include "support/placed.h"
#include "support/random.h"
#include "support/tensors.h"

#include <stdio.h>
#include <stdlib.h>

DEVICE_SUITE(memory);

static void check_without_memory(void)
{
    float values[4] = {0};
    kiln_tensor *declared = tensor_declared(DESC(KILN_F32, 4));
    kiln_tensor *other = tensor_new(DESC(KILN_F32, 4));
    kiln_tensor *view = NULL;
    void *storage = values;
    FAILS(kiln_tensor_map(declared, fixture.queue, KILN_READ, &storage), KILN_INVALID_STATE, "");
    cr_expect(storage == NULL);
    FAILS(kiln_tensor_read(declared, fixture.queue, values, 16), KILN_INVALID_STATE, "");
    FAILS(kiln_tensor_write(declared, fixture.queue, values, 16), KILN_INVALID_STATE, "");
    FAILS(kiln_tensor_slice(declared, 0, 0, 1, 1, &view), KILN_INVALID_STATE, "");
    FAILS(multiply(fixture.queue, declared, other, other), KILN_INVALID_STATE, "");
    FAILS(multiply(fixture.queue, other, other, declared), KILN_INVALID_STATE, "");

    OK(kiln_tensor_allocate(declared));
    const kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, values, sizeof values);
    FAILS(kiln_tensor_allocate(declared), KILN_INVALID_STATE, "");
    FAILS(kiln_tensor_import(declared, &memory), KILN_INVALID_STATE, "");
    DESTROY(declared, other);
}

Test(memory, mapping_follows_the_state)
{
    check_without_memory();
    kiln_queue *queue = fixture.queue;
    kiln_tensor *tensor = tensor_of(DESC(KILN_F32, 4), VALUES(1, 2, 3, 4));
    kiln_tensor *view = tensor_slice(tensor, 0, 0, 4, 1);
    kiln_tensor *other = tensor_new(DESC(KILN_F32, 4));
    void *storage = NULL;
    FAILS(kiln_tensor_unmap(tensor, queue), KILN_INVALID_STATE, "");
    INVALID(kiln_tensor_map(tensor, queue, (kiln_access)0, &storage));
    INVALID(kiln_tensor_map(tensor, queue, (kiln_access)4, &storage));

    const float *seen = tensor_mapped(tensor, KILN_READ);
    FAILS(kiln_tensor_map(tensor, queue, KILN_READ, &storage), KILN_INVALID_STATE, "");
    OK(multiply(queue, tensor, view, other));
    FAILS(multiply(queue, other, other, tensor), KILN_INVALID_STATE, "");
    FAILS(multiply(queue, other, other, view), KILN_INVALID_STATE, "");
    cr_expect(seen[3] == 4);
    OK(kiln_tensor_unmap(tensor, queue));

    float *changed = tensor_mapped(tensor, KILN_WRITE);
    changed[1] = 7;
    FAILS(multiply(queue, view, view, other), KILN_INVALID_STATE, "");
    OK(kiln_tensor_unmap(tensor, queue));
    EXPECT_HOLDS(tensor, 1, 7, 3, 4);
    EXPECT_HOLDS(other, 1, 4, 9, 16);

    tensor_mapped(view, KILN_READ_WRITE);
    DESTROY(view);
    OK(multiply(queue, tensor, tensor, tensor));
    EXPECT_HOLDS(tensor, 1, 49, 9, 16);
    DESTROY(tensor, other);
}

static void check_random_transfer(int draw)
{
    operand source = {.data = DATA_BITS};
    source.desc =
        draw_typed(draw_shape(&any_shape, 5000), (kiln_type)random_between(FIRST_TYPE, LAST_TYPE));
    draw_layout(&source.desc, false);
    draw_memory(&source);
    const size_t bytes = (size_t)element_count(&source.desc) * facts_of(source.desc.type)->size;
    array written = data_create(&source);
    array read = array_create(&source.desc);
    placed target = place(&source, NULL);

    OK(kiln_tensor_write(target.tensor, fixture.queue, written.bytes, bytes));
    OK(kiln_tensor_read(target.tensor, fixture.queue, read.bytes, bytes));
    INVALID(kiln_tensor_write(target.tensor, fixture.queue, written.bytes, bytes - 1));
    INVALID(kiln_tensor_read(target.tensor, fixture.queue, read.bytes, bytes + 1));
    bool guards_intact = false;
    array stored = placed_read(&target, &guards_intact);
    cr_expect(guards_intact, "draw %d wrote beside the elements", draw);
    cr_expect(memcmp(stored.bytes, written.bytes, bytes) == 0, "draw %d wrote wrongly", draw);
    cr_expect(memcmp(read.bytes, written.bytes, bytes) == 0, "draw %d read wrongly", draw);
    placed_destroy(&target);
    array_destroy(&written);
    array_destroy(&read);
    array_destroy(&stored);
}

Test(memory, read_and_write_take_any_layout_without_a_bundle)
{
    kiln_device_info device;
    OK(kiln_context_get_device(fixture.context, &device, sizeof device));
    kiln_context_options options = kiln_context_options_make();
    options.device_name = device.name;
    use_context(&options);
    for (int draw = 0; draw < 500; draw++) {
        check_random_transfer(draw);
    }
    kiln_tensor *tensor = tensor_new(DESC(KILN_F32, 4));
    cr_expect(multiply(fixture.queue, tensor, tensor, tensor) != KILN_OK);
    DESTROY(tensor);
}

static void count_release(void *releases)
{
    ++*(int *)releases;
}

static void expect_wrong_imports_fail(kiln_tensor *tensor, const kiln_import *good)
{
    kiln_import wrong[] = {*good, *good, *good, *good, *good, *good};
    wrong[0].bytes -= 1;
    wrong[1].handle = NULL;
    wrong[2].handle = (char *)good->handle + 1;
    wrong[3].offset = 2;
    wrong[4].kind = (kiln_import_kind)0;
    wrong[5].size = 0;
    for (size_t i = 0; i < COUNT(wrong); i++) {
        cr_expect(kiln_tensor_import(tensor, &wrong[i]) == KILN_INVALID_ARGUMENT, "import %zu", i);
    }
}

Test(memory, imported_memory_stays_the_callers)
{
    enum { LENGTH = 1 << 20 };
    int32_t *values = allocate((LENGTH + 1) * sizeof *values);
    values[1] = 3;
    values[LENGTH] = 2;
    int releases = 0;
    kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, values, LENGTH * sizeof *values);
    memory.offset = sizeof *values;
    memory.release = count_release;
    memory.user = &releases;
    kiln_tensor *tensor = tensor_declared(DESC(KILN_I32, LENGTH));
    expect_wrong_imports_fail(tensor, &memory);
    OK(kiln_tensor_import(tensor, &memory));

    OK(multiply(fixture.queue, tensor, tensor, tensor));
    cr_expect(tensor_mapped(tensor, KILN_READ_WRITE) == values + 1);
    cr_expect(values[0] == 0 && values[1] == 9 && values[LENGTH] == 4);
    values[2] = 5;
    OK(kiln_tensor_unmap(tensor, fixture.queue));

    kiln_tensor *view = tensor_slice(tensor, 0, 1, LENGTH - 1, 1);
    DESTROY(tensor);
    OK(multiply(fixture.queue, view, view, view));
    cr_expect(tensor_mapped(view, KILN_READ) == values + 2);
    cr_expect(values[1] == 9 && values[2] == 25 && values[LENGTH] == 16);
    OK(kiln_tensor_unmap(view, fixture.queue));

    // Work that is still queued must be over before the memory is freed.
    for (int run = 0; run < 20; run++) {
        OK(multiply(fixture.queue, view, view, view));
    }
    cr_expect(releases == 0);
    DESTROY(view);
    cr_expect(releases == 1);
    free(values);
}

static int64_t resident_bytes(void)
{
    FILE *file = fopen("/proc/self/status", "r");
    cr_assert(file);
    char line[256];
    int64_t kibibytes = 0;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, "VmRSS:", 6) == 0) {
            kibibytes = strtoll(line + 6, NULL, 10);
        }
    }
    fclose(file);
    cr_assert(kibibytes > 0);
    return kibibytes * 1024;
}

Test(memory, stays_flat_over_many_tensors)
{
    enum { WARM_UP = 32, TENSORS = 1024, ALLOWANCE = 64 << 20 };
    const kiln_op fill = kiln_op_make("fill");
    int64_t at_first = 0;
    for (int i = 0; i < WARM_UP + TENSORS; i++) {
        kiln_tensor *tensor = tensor_new(DESC(KILN_F32, 1024, 1024));
        // Pages count only once they are touched.
        OK(kiln_run(fixture.queue, &fill, NULL, 0, tensor));
        DESTROY(tensor);
        OK(kiln_queue_finish(fixture.queue));
        if (i == WARM_UP) {
            at_first = resident_bytes();
        }
    }
    cr_expect(resident_bytes() - at_first < ALLOWANCE);
}

Test(memory, one_tensor_and_plan_serve_a_ring_of_buffers)
{
    enum { RING = 3, FRAMES = 7 };
    _Alignas(64) float ring[RING][16];
    int returns = 0;
    const kiln_desc desc = DESC(KILN_F32, 16);
    const kiln_op neg = kiln_op_make("neg");
    kiln_tensor *frame = tensor_declared(desc);
    kiln_tensor *output = tensor_new(desc);
    kiln_plan *plan = NULL;
    OK(kiln_plan_create(fixture.context, &neg, (const kiln_desc *[]){&desc}, 1, &desc, &plan));
    for (int shot = 0; shot < FRAMES; shot++) {
        for (size_t at = 0; at < COUNT(*ring); at++) {
            ring[shot % RING][at] = (float)shot + 1;
        }
        kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, ring[shot % RING], sizeof *ring);
        memory.release = count_release;
        memory.user = &returns;
        OK(kiln_tensor_reimport(frame, &memory));
        cr_expect(returns == shot);
        memory.bytes = 4;
        INVALID(kiln_tensor_reimport(frame, &memory));
        OK(kiln_plan_run(plan, fixture.queue, &frame, 1, output));
        EXPECT_HOLDS(output, -shot - 1);
    }

    kiln_tensor *earlier = tensor_slice(frame, 0, 0, 2, 1);
    const kiln_import other = kiln_import_make(KILN_IMPORT_HOST, ring[1], sizeof *ring);
    tensor_mapped(frame, KILN_READ);
    FAILS(kiln_tensor_reimport(frame, &other), KILN_INVALID_STATE, "mapped");
    OK(kiln_tensor_unmap(frame, fixture.queue));
    OK(kiln_tensor_reimport(frame, &other));
    EXPECT_HOLDS(earlier, FRAMES);
    cr_expect(returns == FRAMES - 1);
    OK(kiln_plan_destroy(plan));
    DESTROY(earlier, frame, output);
    cr_expect(returns == FRAMES);
}
