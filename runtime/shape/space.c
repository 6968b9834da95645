#include "shape/space.h"

struct kiln_space kiln_space_of(const struct kiln_call *call, int first, int last)
{
    struct kiln_space space = {.rank = call->rank, .operands = last + 1};
    for (int at = 0; at < space.rank; at++) {
        space.axis[at].extent = call->shape[call->rank - 1 - at];
        for (int operand = first; operand <= last; operand++) {
            const struct kiln_geometry *geometry = &call->operands[operand];
            const int own = geometry->desc.rank - 1 - at;
            const bool repeats = own < 0 || geometry->desc.shape[own] != space.axis[at].extent;
            space.axis[at].stride[operand] = repeats ? 0 : geometry->layout.strides[own];
        }
    }
    return space;
}

int64_t kiln_space_count(const struct kiln_space *space)
{
    int64_t count = 1;
    for (int at = 0; at < space->rank; at++) {
        count *= space->axis[at].extent;
    }
    return count;
}

static int64_t reach(const struct kiln_axis *axis, int operand)
{
    return kiln_abs(axis->stride[operand]) * kiln_max(axis->extent - 1, 0);
}

int64_t kiln_space_span(const struct kiln_space *space, int operand)
{
    int64_t span = 0;
    for (int at = 0; at < space->rank; at++) {
        span += reach(&space->axis[at], operand);
    }
    return span;
}

int64_t kiln_space_lowest(const struct kiln_space *space, int operand)
{
    int64_t lowest = 0;
    for (int at = 0; at < space->rank; at++) {
        lowest -= space->axis[at].stride[operand] < 0 ? reach(&space->axis[at], operand) : 0;
    }
    return lowest;
}

bool kiln_space_is_dense(const struct kiln_space *space, int operand)
{
    int64_t stride = 1;
    for (int at = 0; at < space->rank; at++) {
        if (space->axis[at].stride[operand] != stride && space->axis[at].extent != 1) {
            return false;
        }
        stride *= space->axis[at].extent;
    }
    return true;
}

void kiln_space_flip(struct kiln_space *space, int axis)
{
    struct kiln_axis *flipped = &space->axis[axis];
    for (int operand = 0; operand < space->operands; operand++) {
        space->base[operand] += flipped->stride[operand] * kiln_max(flipped->extent - 1, 0);
        flipped->stride[operand] = -flipped->stride[operand];
    }
}

void kiln_space_sort(struct kiln_space *space, int operand)
{
    for (int next = 1; next < space->rank; next++) {
        const struct kiln_axis moved = space->axis[next];
        int at = next;
        for (; at > 0 &&
               kiln_abs(space->axis[at - 1].stride[operand]) > kiln_abs(moved.stride[operand]);
             at--) {
            space->axis[at] = space->axis[at - 1];
        }
        space->axis[at] = moved;
    }
}

static bool continues(const struct kiln_space *space, const struct kiln_axis *inner,
                      const struct kiln_axis *outer)
{
    bool even = inner->role == outer->role && inner->role != KILN_FIXED;
    for (int operand = 0; even && operand < space->operands; operand++) {
        even = outer->stride[operand] == inner->stride[operand] * inner->extent;
    }
    return even;
}

void kiln_space_simplify(struct kiln_space *space)
{
    int rank = 0;
    for (int at = 0; at < space->rank; at++) {
        const struct kiln_axis *axis = &space->axis[at];
        if (axis->extent == 1 && axis->role != KILN_FIXED) {
            continue;
        }
        if (rank > 0 && continues(space, &space->axis[rank - 1], axis)) {
            space->axis[rank - 1].extent *= axis->extent;
        } else {
            space->axis[rank++] = *axis;
        }
    }
    if (rank == 0) {
        space->axis[rank++] = (struct kiln_axis){.extent = 1};
    }
    space->rank = rank;
}

void kiln_space_remove(struct kiln_space *space, int axis)
{
    space->rank--;
    memmove(&space->axis[axis], &space->axis[axis + 1],
            (size_t)(space->rank - axis) * sizeof *space->axis);
}

void kiln_space_narrow(struct kiln_space *space, int axis, int64_t first, int64_t extent)
{
    for (int operand = 0; operand < space->operands; operand++) {
        space->base[operand] += first * space->axis[axis].stride[operand];
    }
    space->axis[axis].origin += first;
    space->axis[axis].extent = extent;
}

struct kiln_space kiln_space_part(const struct kiln_space *space, enum kiln_role role)
{
    struct kiln_space part = *space;
    for (int at = part.rank - 1; at >= 0; at--) {
        if (part.axis[at].role != role) {
            kiln_space_remove(&part, at);
        }
    }
    if (role != KILN_KEPT) {
        memset(part.base, 0, sizeof part.base);
    }
    kiln_space_simplify(&part);
    return part;
}

// The axis to halve next, or -1 if the box fits a launch.
static int axis_to_halve(const struct kiln_space *space, int64_t limit, bool narrow_offsets)
{
    int chosen = space->rank - 1;
    if (kiln_space_count(space) > limit) {
        while (space->axis[chosen].extent == 1) {
            chosen--;
        }
        return chosen;
    }
    for (int operand = 0; narrow_offsets && operand < space->operands; operand++) {
        if (kiln_space_span(space, operand) > INT32_MAX / 2) {
            for (int at = 0; at < space->rank; at++) {
                chosen = reach(&space->axis[at], operand) > reach(&space->axis[chosen], operand)
                             ? at
                             : chosen;
            }
            return chosen;
        }
    }
    return -1;
}

kiln_status kiln_space_each_box(const struct kiln_space *space, int64_t limit, bool narrow_offsets,
                                kiln_box_visitor visit, void *user)
{
    const int axis = axis_to_halve(space, limit, narrow_offsets);
    if (axis < 0) {
        return visit(user, space);
    }
    const int64_t extent = space->axis[axis].extent;
    struct kiln_space half = *space;
    kiln_space_narrow(&half, axis, 0, extent / 2);
    KILN_TRY(kiln_space_each_box(&half, limit, narrow_offsets, visit, user));
    kiln_space_narrow(&half, axis, extent / 2, extent - extent / 2);
    return kiln_space_each_box(&half, limit, narrow_offsets, visit, user);
}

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
