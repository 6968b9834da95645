#include "support/aim.h"

#include "support/random.h"

const aim any_shape = {ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT};

static int64_t least_extent(const aim *target, int32_t axis)
{
    return target->rank == ANY_RANK ? 1 : target->extents[axis].least;
}

static void shrink(kiln_desc *shape, const aim *target, int64_t most_elements)
{
    for (int attempt = 0; attempt < 100 && element_count(shape) > most_elements; attempt++) {
        const int32_t axis = (int32_t)random_between(0, shape->rank - 1);
        const int64_t halved = (shape->shape[axis] + 1) / 2;
        const int64_t least = least_extent(target, axis);
        shape->shape[axis] = halved > least ? halved : least;
    }
}

kiln_desc draw_shape(const aim *target, int64_t most_elements)
{
    const bool is_free = target->rank == ANY_RANK;
    kiln_desc shape = kiln_desc_make(KILN_NO_TYPE, 0, NULL);
    shape.rank = is_free ? (int32_t)random_between(0, KILN_MAX_RANK) : target->rank;
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        const int64_t most =
            is_free ? 2 + 60 / (shape.rank * shape.rank) + one_in(2) : target->extents[axis].most;
        shape.shape[axis] =
            is_free ? random_between(1, most) : random_length(least_extent(target, axis), most);
    }
    if (is_free && shape.rank > 0 && one_in(8)) {
        shape.shape[random_between(0, shape.rank - 1)] = 0;
    }
    // Most calls stay small, so that the time goes to many of them.
    shrink(&shape, target, one_in(4) ? most_elements : most_elements / 10 + 1);
    return shape;
}
