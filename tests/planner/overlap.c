#include "support/random.h"
#include "tensor/tensor.h"

#include <criterion/criterion.h>

enum { MEMORY_BYTES = 4096, DRAWS = 20000 };

static kiln_tensor draw_view(struct kiln_memory *memory)
{
    static const kiln_type types[] = {KILN_U8, KILN_I16, KILN_F32, KILN_F64};
    kiln_desc desc = kiln_desc_make(RANDOM_ITEM(types), 0, NULL);
    desc.rank = (int32_t)random_between(0, 3);
    desc.strided = 1;
    for (int32_t axis = 0; axis < desc.rank; axis++) {
        desc.shape[axis] = random_between(one_in(20) ? 0 : 1, 5);
        desc.strides[axis] = random_between(-20, 20);
    }
    kiln_tensor view = {.memory = memory};
    if (kiln_geometry_from(&desc, &view.geometry) != KILN_OK) {
        cr_assert_fail("%s", kiln_last_error());
    }
    view.start = random_between(0, 20) * view.geometry.element_size;
    return view;
}

static void mark_bytes(const kiln_tensor *view, uint8_t *marks, uint8_t mark)
{
    const struct kiln_geometry *geometry = &view->geometry;
    for (int64_t element = 0; element < geometry->count; element++) {
        int64_t first = kiln_tensor_origin(view);
        for (int64_t axis = 0, rest = element; axis < geometry->desc.rank; axis++) {
            const int64_t index = rest % geometry->desc.shape[axis];
            first += index * geometry->desc.strides[axis] * geometry->element_size;
            rest /= geometry->desc.shape[axis];
        }
        for (int64_t byte = 0; byte < geometry->element_size; byte++) {
            marks[first + byte] |= mark;
        }
    }
}

Test(overlap, agrees_with_marking_every_byte)
{
    struct kiln_memory memory = {0};
    int overlapping = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const kiln_tensor a = draw_view(&memory);
        const kiln_tensor b = draw_view(&memory);
        uint8_t marks[MEMORY_BYTES] = {0};
        mark_bytes(&a, marks, 1);
        mark_bytes(&b, marks, 2);
        const bool shared = memchr(marks, 3, sizeof marks);
        overlapping += shared;
        if (kiln_tensors_overlap(&a, &b) != shared) {
            cr_assert_fail("draw %d: the views %s a byte", draw, shared ? "share" : "do not share");
        }
    }
    cr_assert(overlapping > DRAWS / 10 && overlapping < DRAWS - DRAWS / 10);
}
