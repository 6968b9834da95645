// Views that give a tensor another shape: reshape, broadcast and windows.
#include "support/random.h"
#include "support/tensors.h"

DEVICE_SUITE(shapes);

enum { MOST_ELEMENTS = 6 * 6 * 6 * 6 };

// Each element holds its own offset.
static kiln_tensor *numbered(kiln_desc desc)
{
    static int32_t numbers[MOST_ELEMENTS];
    uint64_t bytes = 0;
    kiln_tensor *tensor = tensor_new(desc);
    for (int32_t at = 0; at < MOST_ELEMENTS; at++) {
        numbers[at] = at;
    }
    OK(kiln_tensor_get_size(tensor, &bytes));
    OK(kiln_tensor_write(tensor, fixture.queue, numbers, bytes));
    return tensor;
}

static int64_t read_all(const kiln_tensor *tensor, int32_t *elements)
{
    kiln_desc desc;
    int64_t count = 1;
    OK(kiln_tensor_get_desc(tensor, &desc, sizeof desc));
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        count *= desc.shape[axis];
    }
    OK(kiln_tensor_read(tensor, fixture.queue, elements, (size_t)count * sizeof *elements));
    return count;
}

static kiln_tensor *random_view(void)
{
    kiln_desc desc = kiln_desc_make(KILN_I32, (int32_t)random_between(1, 4), NULL);
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        desc.shape[axis] = random_between(1, 6);
    }
    const int32_t axis = (int32_t)random_between(0, desc.rank - 1);
    const int64_t step = RANDOM_ITEM(((int64_t[]){1, 1, -1, 2}));
    const int64_t count = (desc.shape[axis] - 1) / (step == 2 ? 2 : 1) + 1;
    int32_t order[KILN_MAX_RANK] = {0, 1, 2, 3};
    if (one_in(2)) {
        random_order(order, desc.rank);
    }
    kiln_tensor *whole = numbered(desc);
    kiln_tensor *part = tensor_slice(whole, axis, step < 0 ? -1 : 0, count, step);
    kiln_tensor *view = NULL;
    OK(kiln_tensor_transpose(part, order, &view));
    DESTROY(whole, part);
    return view;
}

static kiln_desc random_shape(int64_t count)
{
    kiln_desc desc = kiln_desc_make(KILN_I32, (int32_t)random_between(1, 5), NULL);
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        int64_t extent = axis == desc.rank - 1 ? count : random_between(1, 12);
        while (count % extent != 0) {
            extent--;
        }
        desc.shape[axis] = extent;
        count /= extent;
    }
    return desc;
}

// Whether some strides give these offsets: a step along an axis must always move equally far.
static bool has_strides(const int32_t *offsets, int64_t count, const kiln_desc *desc)
{
    bool even = true;
    int64_t unit = count;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        unit /= desc->shape[axis];
        for (int64_t at = 0; at < count; at++) {
            even = even && (at / unit % desc->shape[axis] == 0 ||
                            offsets[at] - offsets[at - unit] == offsets[unit] - offsets[0]);
        }
    }
    return even;
}

Test(shapes, a_reshape_is_refused_only_if_no_strides_can_give_it)
{
    static int32_t before[MOST_ELEMENTS];
    static int32_t after[MOST_ELEMENTS];
    int refusals = 0;
    for (int draw = 0; draw < 500; draw++) {
        kiln_tensor *parent = random_view();
        kiln_tensor *view = NULL;
        const int64_t count = read_all(parent, before);
        kiln_desc wanted = random_shape(count);
        const bool is_possible = has_strides(before, count, &wanted);
        if (one_in(3)) {
            wanted.shape[random_between(0, wanted.rank - 1)] = -1;
        }
        const kiln_status status = kiln_tensor_reshape(parent, wanted.rank, wanted.shape, &view);
        if (is_possible) {
            OK(status);
            cr_assert_eq(read_all(view, after), count);
            cr_assert_arr_eq(before, after, (size_t)count * sizeof *after);
        } else {
            FAILS(status, KILN_UNSUPPORTED, "needs a copy");
            refusals++;
        }
        DESTROY(parent, view);
    }
    cr_assert(refusals > 50 && refusals < 450, "%d were refused", refusals);
}

Test(shapes, a_broadcast_repeats_and_cannot_be_written)
{
    kiln_tensor *column = numbered(DESC(KILN_I32, 2, 1));
    kiln_tensor *view = NULL;
    OK(kiln_tensor_broadcast(column, 3, LIST(int64_t, 2, 2, 3), &view));
    EXPECT_HOLDS(view, 0, 0, 0, 1, 1, 1);
    FAILS(multiply(fixture.queue, view, view, view), KILN_INVALID_ARGUMENT, "overlaps itself");
    DESTROY(column, view);
}

Test(shapes, windows_slide_and_leave_out_a_short_last_one)
{
    kiln_tensor *rows = numbered(DESC(KILN_I32, 6, 2));
    kiln_tensor *view = NULL;
    OK(kiln_tensor_windows(rows, 0, 3, 2, &view));
    EXPECT_HOLDS(view, 0, 2, 4, 1, 3, 5, 4, 6, 8, 5, 7, 9);
    DESTROY(rows, view);
}

Test(shapes, mistakes_name_the_shapes)
{
    kiln_tensor *tensor = numbered(DESC(KILN_I32, 3, 4));
    kiln_tensor *view = NULL;
    FAILS(kiln_tensor_reshape(tensor, 2, LIST(int64_t, 5, -1), &view), KILN_INVALID_ARGUMENT,
          "[3, 4] has 12 elements, so it cannot become [5, -1]");
    INVALID(kiln_tensor_reshape(tensor, 2, LIST(int64_t, -1, -1), &view));
    INVALID(kiln_tensor_reshape(tensor, 2, LIST(int64_t, -3, -4), &view));
    INVALID(kiln_tensor_reshape(tensor, 2, LIST(int64_t, 0, -1), &view));
    INVALID(kiln_tensor_reshape(tensor, 2, LIST(int64_t, INT64_MAX, INT64_MAX), &view));
    INVALID(kiln_tensor_reshape(tensor, KILN_MAX_RANK + 1, LIST(int64_t, 12), &view));
    INVALID(kiln_tensor_reshape(tensor, 1, NULL, &view));
    FAILS(kiln_tensor_broadcast(tensor, 2, LIST(int64_t, 6, 4), &view), KILN_INVALID_ARGUMENT,
          "[3, 4] does not broadcast to [6, 4]");
    INVALID(kiln_tensor_broadcast(tensor, 1, LIST(int64_t, 4), &view));
    INVALID(kiln_tensor_broadcast(tensor, 3, LIST(int64_t, -1, 3, 4), &view));
    FAILS(kiln_tensor_windows(tensor, 1, 5, 1, &view), KILN_INVALID_ARGUMENT, "whose extent is 4");
    INVALID(kiln_tensor_windows(tensor, 1, 0, 1, &view));
    INVALID(kiln_tensor_windows(tensor, 1, 2, 0, &view));
    INVALID(kiln_tensor_windows(tensor, 2, 1, 1, &view));
    DESTROY(tensor);
}
