// Views, and which of them an op may write while it reads others.
#include "support/random.h"
#include "support/tensors.h"

DEVICE_SUITE(views);

static kiln_tensor *counting(kiln_desc desc)
{
    return tensor_of(desc, VALUES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

static kiln_tensor *view_of(kiln_tensor *parent, kiln_desc desc, int64_t offset)
{
    kiln_tensor *view = NULL;
    OK(kiln_tensor_view(parent, &desc, offset, &view));
    return view;
}

static kiln_desc with_strides(kiln_desc desc, const int64_t *strides)
{
    desc.strided = 1;
    memcpy(desc.strides, strides, (size_t)desc.rank * sizeof *strides);
    return desc;
}

static void expect_wrong_views_fail(kiln_tensor *parent)
{
    const kiln_desc row = DESC(KILN_I32, 4);
    const kiln_desc backwards = with_strides(row, LIST(int64_t, -1));
    kiln_tensor *view = NULL;
    INVALID(kiln_tensor_view(parent, &row, 9, &view));
    INVALID(kiln_tensor_view(parent, &row, -1, &view));
    INVALID(kiln_tensor_view(parent, &row, INT64_MAX, &view));
    INVALID(kiln_tensor_view(parent, &row, INT64_MIN, &view));
    INVALID(kiln_tensor_view(parent, &backwards, 2, &view));
    INVALID(kiln_tensor_slice(parent, 2, 0, 1, 1, &view));
    INVALID(kiln_tensor_slice(parent, -3, 0, 1, 1, &view));
    INVALID(kiln_tensor_slice(parent, 1, 2, 3, 1, &view));
    INVALID(kiln_tensor_slice(parent, 1, 1, 3, -1, &view));
    INVALID(kiln_tensor_slice(parent, 1, 0, -1, 1, &view));
    INVALID(kiln_tensor_slice(parent, 1, 1, 3, INT64_MAX, &view));
    INVALID(kiln_tensor_slice(parent, 1, 1, INT64_MAX, INT64_MIN, &view));
    INVALID(kiln_tensor_transpose(parent, LIST(int32_t, 0, 0), &view));
    INVALID(kiln_tensor_transpose(parent, LIST(int32_t, 0, 2), &view));
}

Test(views, share_the_parents_storage)
{
    kiln_desc desc = DESC(KILN_I32, 3, 4);
    kiln_tensor *dense = counting(desc);
    expect_wrong_views_fail(dense);
    kiln_tensor *bytes = view_of(dense, DESC(KILN_U8, 5), 4);
    kiln_tensor *repeated =
        view_of(dense, with_strides(DESC(KILN_I32, 2, 2), LIST(int64_t, 0, -5)), 11);
    EXPECT_HOLDS(bytes, 1, 0, 0, 0, 2);
    EXPECT_HOLDS(repeated, 11, 6, 11, 6);

    desc.pad_before[0] = desc.pad_before[1] = desc.pad_after[1] = 1;
    kiln_tensor *padded = counting(desc);
    kiln_tensor *first = view_of(padded, DESC(KILN_I32, 2), 1);
    kiln_tensor *mirrored = tensor_slice(padded, -1, 3, 2, -2);
    kiln_tensor *lower = tensor_slice(mirrored, 0, 1, 2, 1);
    kiln_tensor *none = tensor_slice(padded, 0, 0, 0, 1);
    kiln_tensor *turned = NULL;
    OK(kiln_tensor_transpose(lower, LIST(int32_t, 1, 0), &turned));
    EXPECT_HOLDS(first, 1, 2);
    EXPECT_HOLDS(mirrored, 3, 1, 7, 5, 11, 9);
    EXPECT_HOLDS(turned, 7, 11, 5, 9);

    OK(multiply(fixture.queue, turned, turned, turned));
    OK(multiply(fixture.queue, none, none, none));
    EXPECT_HOLDS(padded, 0, 1, 2, 3, 4, 25, 6, 49, 8, 81, 10, 121);
    DESTROY(dense, bytes, repeated, padded, first, mirrored, lower, none, turned);
}

static kiln_status run_unary(const char *name, kiln_tensor *input, kiln_tensor *output)
{
    const kiln_op op = kiln_op_make(name);
    return kiln_run(fixture.queue, &op, &input, 1, output);
}

#define OVERLAPS(call) FAILS(call, KILN_INVALID_ARGUMENT, "overlap")

static void expect_shared_host_memory_overlaps(void)
{
    float values[12] = {0};
    kiln_tensor *tensors[2];
    for (size_t i = 0; i < 2; i++) {
        const kiln_import memory = kiln_import_make(KILN_IMPORT_HOST, values + 4 * i, 32);
        tensors[i] = tensor_declared(DESC(KILN_F32, 8));
        OK(kiln_tensor_import(tensors[i], &memory));
    }
    OVERLAPS(run_unary("neg", tensors[0], tensors[1]));
    DESTROY(tensors[0], tensors[1]);
}

Test(views, only_true_overlap_is_refused)
{
    kiln_queue *queue = fixture.queue;
    const kiln_desc square = DESC(KILN_F32, 3, 3);
    kiln_tensor *whole = counting(DESC(KILN_F32, 3, 4));
    kiln_tensor *first_row = tensor_slice(whole, 0, 0, 1, 1);
    kiln_tensor *backwards = tensor_slice(whole, 1, 3, 4, -1);
    kiln_tensor *early = view_of(whole, square, 0);
    kiln_tensor *late = view_of(whole, square, 1);
    kiln_tensor *turned = view_of(whole, with_strides(square, LIST(int64_t, 1, 3)), 0);
    kiln_tensor *halves = view_of(whole, DESC(KILN_F16, 3, 3), 0);
    kiln_tensor *repeated = view_of(whole, with_strides(square, LIST(int64_t, 0, 1)), 0);
    kiln_tensor *sliding = view_of(whole, with_strides(square, LIST(int64_t, 2, 1)), 0);
    kiln_tensor *apart = tensor_new(square);
    OVERLAPS(kiln_reverse(queue, whole, LIST(int32_t, 1), 1, whole));
    OVERLAPS(kiln_reduce(queue, "sum", whole, LIST(int32_t, 0), 1, KILN_KEEP_DIMS, first_row));
    OVERLAPS(multiply(queue, whole, first_row, whole));
    OVERLAPS(run_unary("neg", whole, backwards));
    OVERLAPS(run_unary("neg", early, late));
    OVERLAPS(run_unary("copy", late, early));
    OVERLAPS(run_unary("neg", early, turned));
    OVERLAPS(run_unary("cast", halves, early));
    OVERLAPS(run_unary("neg", apart, repeated));
    OVERLAPS(run_unary("neg", apart, sliding));
    EXPECT_HOLDS(whole, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    expect_shared_host_memory_overlaps();

    kiln_tensor *left = tensor_slice(whole, 1, 0, 2, 1);
    kiln_tensor *right = tensor_slice(whole, 1, 2, 2, 1);
    kiln_tensor *even = tensor_slice(whole, 1, 0, 2, 2);
    kiln_tensor *odd = tensor_slice(whole, 1, 1, 2, 2);
    kiln_tensor *alias = view_of(whole, DESC(KILN_F32, 3, 4), 0);
    OK(kiln_reverse(queue, left, LIST(int32_t, 1), 1, right));
    EXPECT_HOLDS(whole, 0, 1, 1, 0, 4, 5, 5, 4, 8, 9, 9, 8);
    OK(run_unary("neg", even, odd));
    OK(run_unary("neg", whole, alias));
    EXPECT_HOLDS(whole, 0, 0, -1, 1, -4, 4, -5, 5, -8, 8, -9, 9);
    DESTROY(whole, first_row, backwards, early, late, turned, halves, repeated, sliding, apart,
            left, right, even, odd, alias);
}

enum { POOL = 64 };

// Gives the set of the pool's elements that a random view holds.
static uint64_t draw_footprint(kiln_desc *desc, int64_t *offset)
{
    for (;;) {
        *offset = random_between(0, POOL - 1);
        for (int32_t axis = 0; axis < desc->rank; axis++) {
            desc->strides[axis] = random_between(-12, 12);
        }
        uint64_t footprint = 0;
        bool fits = true;
        int64_t index[KILN_MAX_RANK] = {0};
        do {
            const int64_t at = *offset + index[0] * desc->strides[0] + index[1] * desc->strides[1];
            fits = at >= 0 && at < POOL;
            footprint |= fits ? (uint64_t)1 << at : 0;
        } while (fits && next_index(desc, EVERY_AXIS, index));
        if (fits) {
            return footprint;
        }
    }
}

Test(views, overlap_agrees_with_counting_elements)
{
    kiln_tensor *pool = tensor_of(DESC(KILN_F32, POOL), VALUES(0));
    int mistakes[2] = {0};
    for (int draw = 0; draw < 3000; draw++) {
        kiln_desc from = DESC(KILN_F32, random_between(2, 3), random_between(1, 4));
        from.strided = 1;
        kiln_desc to = from;
        int64_t from_offset = 0;
        int64_t to_offset = 0;
        const uint64_t read = draw_footprint(&from, &from_offset);
        const uint64_t written = draw_footprint(&to, &to_offset);
        const bool overlaps =
            (read & written) || __builtin_popcountll(written) < element_count(&to);
        kiln_tensor *input = view_of(pool, from, from_offset);
        kiln_tensor *output = view_of(pool, to, to_offset);
        const kiln_status status = kiln_reverse(fixture.queue, input, LIST(int32_t, 0), 1, output);
        DESTROY(input, output);
        // Only the first few of each kind are reported.
        const bool right = status == (overlaps ? KILN_INVALID_ARGUMENT : KILN_OK);
        cr_expect(right || ++mistakes[overlaps] > 3,
                  "shape [%d,%d], from %d by [%d,%d] to %d by [%d,%d] gave status %d",
                  (int)to.shape[0], (int)to.shape[1], (int)from_offset, (int)from.strides[0],
                  (int)from.strides[1], (int)to_offset, (int)to.strides[0], (int)to.strides[1],
                  status);
    }
    DESTROY(pool);
}

Test(views, a_negative_start_counts_from_the_end)
{
    kiln_tensor *whole = tensor_of(DESC(KILN_F32, 4), VALUES(1, 2, 3, 4));
    kiln_tensor *last = tensor_slice(whole, 0, -2, 2, 1);
    kiln_tensor *mirrored = tensor_slice(whole, 0, -1, 4, -1);
    kiln_tensor *view = NULL;
    EXPECT_HOLDS(last, 3, 4);
    EXPECT_HOLDS(mirrored, 4, 3, 2, 1);
    INVALID(kiln_tensor_slice(whole, 0, -5, 1, 1, &view));
    DESTROY(whole, last, mirrored);
}

Test(views, long_interleaved_views_are_told_apart)
{
    const kiln_type types[] = {KILN_U8, KILN_F32};
    const kiln_op copy = kiln_op_make("copy");
    for (size_t at = 0; at < COUNT(types); at++) {
        kiln_tensor *whole = tensor_new(DESC(types[at], 40000, 6));
        kiln_tensor *top = tensor_slice(whole, 0, 0, 20000, 1);
        kiln_tensor *alternate = tensor_slice(whole, 0, 0, 20000, 2);
        kiln_tensor *even = tensor_slice(top, 1, 0, 3, 2);
        kiln_tensor *odd = tensor_slice(alternate, 1, 1, 3, 2);
        kiln_tensor *also_even = tensor_slice(alternate, 1, 0, 3, 2);
        kiln_tensor *left = tensor_slice(top, 1, 0, 3, 1);
        kiln_tensor *right = tensor_slice(alternate, 1, 3, 3, 1);
        OK(kiln_run(fixture.queue, &copy, &even, 1, odd));
        OK(kiln_run(fixture.queue, &copy, &left, 1, right));
        OVERLAPS(kiln_run(fixture.queue, &copy, &even, 1, also_even));
        DESTROY(whole, top, alternate, even, odd, also_even, left, right);
    }
}
