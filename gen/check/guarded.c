#include "check/guarded.h"

#include "base/numbers.h"
#include "check/draw.h"
#include "support/memory.h"

#include <stdlib.h>

// The mark reads as a large number in every type.
enum { GUARD_BYTES = 4096, MARK = 0x7b };

static void list_places(const struct kiln_geometry *geometry, bool takes_padding, size_t origin,
                        struct guarded *operand)
{
    const kiln_desc *desc = &geometry->desc;
    int64_t shape[KILN_MAX_RANK] = {0};
    int64_t index[KILN_MAX_RANK] = {0};
    operand->count = 1;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        shape[axis] = desc->shape[axis] +
                      (takes_padding ? desc->pad_before[axis] + desc->pad_after[axis] : 0);
        operand->count *= (size_t)shape[axis];
    }
    operand->places = allocate_zeroed(operand->count, sizeof *operand->places);
    size_t *place = operand->places;
    do {
        int64_t offset = 0;
        for (int32_t axis = 0; axis < desc->rank; axis++) {
            offset += (index[axis] - (takes_padding ? desc->pad_before[axis] : 0)) *
                      geometry->layout.strides[axis];
        }
        *place++ = origin + (size_t)offset * operand->element_size;
    } while (kiln_next_index(desc->rank, shape, index));
}

kiln_status guarded_make(kiln_context *context, const struct kiln_geometry *geometry,
                         struct filling filling, struct guarded *operand)
{
    const size_t size = (size_t)geometry->element_size;
    const size_t misalignment = random_below(filling.random, 2) * random_below(filling.random, 17);
    const size_t first = GUARD_BYTES / size + misalignment + (size_t)geometry->layout.offset;
    const size_t bytes =
        (size_t)geometry->layout.bytes + misalignment * size + (size_t)2 * GUARD_BYTES;
    operand->format = format_of(&geometry->desc, filling.is_bits);
    operand->element_size = size;
    list_places(geometry, filling.takes_padding, first * size, operand);

    operand->image = (struct kiln_bytes){memset(allocate_zeroed(bytes, 1), MARK, bytes), bytes};
    operand->values = allocate_zeroed(operand->count, sizeof *operand->values);
    for (size_t at = 0; at < operand->count && !filling.is_marked; at++) {
        const uint64_t bits = draw_element(filling.random, &operand->format, filling.distribution);
        kiln_store_le(operand->image.data + operand->places[at], (int)size, bits);
        operand->values[at] = element_value(&operand->format, bits);
    }
    const kiln_desc whole = kiln_desc_make(KILN_U8, 1, (int64_t[]){(int64_t)bytes});
    KILN_TRY(kiln_tensor_create(context, &whole, &operand->whole));
    return kiln_tensor_view(operand->whole, &geometry->desc, (int64_t)first, &operand->view);
}

void guarded_free(struct guarded *operand)
{
    if (operand->view) {
        kiln_tensor_destroy(operand->view);
    }
    if (operand->whole) {
        kiln_tensor_destroy(operand->whole);
    }
    free(operand->places);
    free(operand->values);
    free(operand->image.data);
}

kiln_status guarded_upload(const struct guarded *operand, kiln_queue *queue)
{
    return kiln_tensor_write(operand->whole, queue, operand->image.data, operand->image.size);
}

kiln_status guarded_download(const struct guarded *operand, kiln_queue *queue, uint64_t *bits)
{
    uint8_t *now = allocate_zeroed(operand->image.size, 1);
    kiln_status status = kiln_tensor_read(operand->whole, queue, now, operand->image.size);
    for (size_t at = 0; bits && at < operand->count; at++) {
        const size_t place = operand->places[at];
        bits[at] = kiln_load_le(now + place, (int)operand->element_size);
        memcpy(now + place, operand->image.data + place, operand->element_size);
    }
    size_t changed = 0;
    for (size_t at = 0; at < operand->image.size; at++) {
        changed += now[at] != operand->image.data[at];
    }
    free(now);
    if (status == KILN_OK && changed > 0) {
        status = KILN_FAIL(KILN_DRIVER_ERROR, "it changed %zu byte%s %s", changed,
                           changed > 1 ? "s" : "", bits ? "outside its output" : "of an input");
    }
    return status;
}
