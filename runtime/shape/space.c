#include "shape/space.h"

int64_t kiln_space_inner_count(const struct kiln_space *space, int axes)
{
    int64_t count = 1;
    for (int at = 0; at < axes && at < space->rank; at++) {
        count *= space->axis[at].extent;
    }
    return count;
}

int64_t kiln_space_count(const struct kiln_space *space)
{
    return kiln_space_inner_count(space, space->rank);
}

int64_t kiln_axis_reach(const struct kiln_axis *axis, int operand)
{
    return kiln_abs(axis->stride[operand]) * kiln_max(axis->extent - 1, 0);
}

int64_t kiln_space_span(const struct kiln_space *space, int operand)
{
    int64_t span = 0;
    for (int at = 0; at < space->rank; at++) {
        span += kiln_axis_reach(&space->axis[at], operand);
    }
    return span;
}

int64_t kiln_space_lowest(const struct kiln_space *space, int operand)
{
    int64_t lowest = 0;
    for (int at = 0; at < space->rank; at++) {
        lowest -=
            space->axis[at].stride[operand] < 0 ? kiln_axis_reach(&space->axis[at], operand) : 0;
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

int64_t kiln_space_distinct(const struct kiln_space *space, int operand)
{
    int64_t distinct = 1;
    for (int at = 0; at < space->rank; at++) {
        distinct *= space->axis[at].stride[operand] ? space->axis[at].extent : 1;
    }
    return distinct;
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

void kiln_space_extend(struct kiln_space *space, int axis, int64_t before, int64_t after)
{
    struct kiln_axis *extended = &space->axis[axis];
    extended->role = KILN_FIXED;
    extended->source = extended->extent;
    extended->origin = -before;
    extended->extent += before + after;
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
