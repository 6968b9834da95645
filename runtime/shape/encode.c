#include "shape/encode.h"

// Granlund and Montgomery's multiplier, without its 33rd bit: the kernel adds n for that.
kiln_divisor kiln_divisor_of(int64_t divisor)
{
    const uint64_t by = (uint64_t)kiln_max(divisor, 1);
    const uint32_t shift = by == 1 ? 0 : (uint32_t)(64 - __builtin_clzll(by - 1));
    return (kiln_divisor){(uint32_t)((((1ULL << shift) - by) << 32) / by + 1), shift};
}

void kiln_space_encode(const struct kiln_space *space, bool from_back, kiln_divisor *period,
                       kiln_operand *operands)
{
    int64_t product = 1;
    for (int at = 0; at < space->rank; at++) {
        const int slot = from_back ? KILN_MAX_RANK - 1 - at : at;
        const struct kiln_axis *axis = &space->axis[at];
        if (at > 0) {
            period[slot] = kiln_divisor_of(product);
        }
        for (int operand = 0; operand < space->operands; operand++) {
            const int64_t crossed = at > 0 ? axis[-1].stride[operand] * axis[-1].extent : 0;
            operands[operand].delta[slot] = axis->stride[operand] - crossed;
        }
        product *= axis->extent;
    }
    for (int operand = 0; operand < space->operands; operand++) {
        operands[operand].base += space->base[operand];
    }
}

kiln_walk kiln_space_walk(const struct kiln_space *space, kiln_operand *operands)
{
    kiln_walk walk = {.levels = (uint32_t)space->rank - 1,
                      .count = (uint32_t)kiln_space_count(space)};
    const kiln_divisor whole = kiln_divisor_of(walk.count);
    kiln_space_encode(space, false, walk.period, operands);
    for (int at = space->rank; at < KILN_MAX_RANK; at++) {
        walk.period[at] = whole;
    }
    return walk;
}

void kiln_space_encode_box(const struct kiln_space *whole, const struct kiln_space *box,
                           struct kiln_box_fields job, kiln_operand *operands)
{
    operands[0].base = box->base[0];
    operands[1].base = box->base[1];
    for (int at = 0; at < box->rank; at++) {
        const struct kiln_axis *axis = &box->axis[at];
        const bool fixed = axis->role == KILN_FIXED;
        job.size[at] = (uint32_t)axis->extent;
        job.by_size[at] = kiln_divisor_of(axis->extent);
        job.origin[at] = fixed ? axis->origin : 0;
        job.extent[at] = fixed ? axis->source : axis->extent;
        operands[0].delta[at] = axis->stride[0];
        operands[1].delta[at] = axis->stride[1];
        // Along a fixed axis the kernel itself finds the input's index.
        operands[1].base -= fixed ? (axis->origin - whole->axis[at].origin) * axis->stride[1] : 0;
    }
}
