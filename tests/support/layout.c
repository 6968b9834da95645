#include "support/layout.h"

#include "support/random.h"

// Spare room on every one of eight axes would take thousands of times the memory.
static bool gets_room(const kiln_desc *desc)
{
    return desc->rank <= 2 ? !one_in(4) : random_between(1, desc->rank) <= 2;
}

void draw_padding(kiln_desc *desc)
{
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        if (gets_room(desc)) {
            const int64_t most = desc->shape[axis] > 16 ? 20 : 3;
            desc->pad_before[axis] = random_between(0, most);
            desc->pad_after[axis] = random_between(0, most);
        }
    }
}

enum { WITH_GAPS = 1, MIRRORED = 2, TRANSPOSED = 4, REPEATED = 8, UNMERGEABLE = 16 };

static void draw_strides(kiln_desc *desc, unsigned traits)
{
    int32_t order[KILN_MAX_RANK];
    random_order(order, desc->rank);
    int64_t stride = 1;
    for (int32_t depth = desc->rank - 1; depth >= 0; depth--) {
        const int32_t axis = traits & TRANSPOSED ? order[depth] : depth;
        if (traits & WITH_GAPS && gets_room(desc)) {
            stride = one_in(2) ? stride * random_between(2, 3) : stride + random_between(1, 3);
        } else if (traits & UNMERGEABLE) {
            stride++;
        }
        desc->strides[axis] = traits & MIRRORED && one_in(2) ? -stride : stride;
        if (traits & REPEATED && one_in(3)) {
            desc->strides[axis] = 0;
        } else if (desc->shape[axis] > 0) {
            stride *= desc->shape[axis];
        }
    }
    desc->strided = 1;
}

void draw_layout(kiln_desc *desc, bool is_input)
{
    static const unsigned choices[] = {WITH_GAPS, MIRRORED, TRANSPOSED, UNMERGEABLE,
                                       WITH_GAPS | MIRRORED | TRANSPOSED};
    if (one_in(3)) {
        draw_padding(desc);
    } else {
        draw_strides(desc, RANDOM_ITEM(choices) | (is_input && one_in(6) ? REPEATED : 0));
    }
}

void draw_pixels(kiln_desc *desc)
{
    int64_t stride = desc->shape[0] < 4 && one_in(2) ? 3 : 4;
    desc->strided = 1;
    desc->strides[0] = one_in(2) ? 1 : -1;
    for (int32_t axis = desc->rank - 1; axis > 0; axis--) {
        desc->strides[axis] = one_in(3) ? -stride : stride;
        stride *= desc->shape[axis] + (one_in(2) ? 0 : random_between(1, 20));
    }
}

void draw_memory(operand *self)
{
    static const memory_kind choices[] = {MEMORY_VIEW, MEMORY_VIEW, MEMORY_OWNED, MEMORY_IMPORTED};
    self->memory = RANDOM_ITEM(choices);
    if (self->memory != MEMORY_OWNED && one_in(3)) {
        self->misalignment = random_between(1, 64 / (int64_t)facts_of(self->desc.type)->size - 1);
    }
}
