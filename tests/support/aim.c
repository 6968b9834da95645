#include "support/aim.h"

#include "support/random.h"
#include "support/settings.h"

#define AXIS(k) (1 << (k))
#define THREE_GROUPS (AXIS(0) | AXIS(2) | AXIS(4))
#define FOUR_GROUPS (THREE_GROUPS | AXIS(6))

const aim aims[] = {
    {FAMILY_MAP, ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_MAP, 4, {{2, 5}, {2, 5}, {2, 5}, {2, 7}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_MAP, 1, {{1, 300}}, ANY_AXES, PLAIN},
    {FAMILY_MAP, 2, {{1, 9}, {300, 100000}}, ANY_AXES, PLAIN},
    {FAMILY_MAP, 2, {{2, 300}, {5, 20000}}, ANY_AXES, BROADCAST},
    {FAMILY_MAP, 3, {{1, 5}, {2, 40}, {16, 700}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_MAP, 2, {{16, 40000}, {3, 4}}, ANY_AXES, BROADCAST},
    {FAMILY_MAP, 3, {{1, 40}, {2, 700}, {3, 4}}, ANY_AXES, BROADCAST},
    {FAMILY_MAP, 3, {{1, 4}, {1, 40}, {16, 2000}}, ANY_AXES, BROADCAST | PIXELS},

    {FAMILY_REDUCE, ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_REDUCE, 4, {{1, 9}, {2, 40}, {1, 9}, {2, 200}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_REDUCE, 2, {{1, 300}, {8, 5000}}, AXIS(1), PLAIN},
    {FAMILY_REDUCE, 2, {{1, 3}, {20000, 400000}}, AXIS(1), PLAIN},
    {FAMILY_REDUCE, 3, {{2, 200}, {1, 5}, {16, 3000}}, AXIS(0) | AXIS(2), BROADCAST},
    {FAMILY_REDUCE, 3, {{1, 3}, {2, 3000}, {8, 5000}}, AXIS(1), PLAIN},
    {FAMILY_REDUCE, 3, {{1, 2}, {100, 100000}, {2, 7}}, AXIS(1), PLAIN},
    {FAMILY_REDUCE, 3, {{200, 9000}, {2, 32}, {16, 300}}, AXIS(0), ANY_LAYOUT},
    {FAMILY_REDUCE, 4, {{2, 4}, {200, 5000}, {2, 5}, {2, 40}}, AXIS(1), ANY_LAYOUT},
    {FAMILY_REDUCE, 3, {{2, 3}, {2, 3}, {20000, 200000}}, AXIS(2), ANY_LAYOUT},
    {FAMILY_REDUCE, 2, {{16, 30000}, {2, 17}}, AXIS(1), PLAIN},
    {FAMILY_REDUCE, 4, {{16, 3000}, {2, 4}, {1, 4}, {1, 4}}, AXIS(1) | AXIS(2), PLAIN},

    {FAMILY_SOFTMAX, ANY_RANK, {{0, 0}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_SOFTMAX, 3, {{1, 9}, {2, 40}, {2, 200}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_SOFTMAX, 2, {{1, 5000}, {1, 40}}, AXIS(1), PLAIN},
    {FAMILY_SOFTMAX, 2, {{1, 100}, {40, 4000}}, AXIS(1), PLAIN},
    {FAMILY_SOFTMAX, 2, {{1, 5}, {4000, 20000}}, AXIS(1), PLAIN},
    {FAMILY_SOFTMAX, 1, {{20000, 200000}}, AXIS(0), PLAIN},
    {FAMILY_SOFTMAX, 3, {{1, 3}, {2, 1000}, {2, 5000}}, AXIS(1), PLAIN},

    {FAMILY_MOVE, ANY_RANK, {{0, 0}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_MOVE, 3, {{1, 9}, {2, 100}, {2, 700}}, ANY_AXES, BROADCAST | ANY_LAYOUT},
    {FAMILY_MOVE, 1, {{1, 300000}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 2, {{2, 700}, {8, 5000}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 3, {{1, 5}, {16, 300}, {16, 300}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 3, {{1, 40}, {8, 2000}, {3, 3}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 3, {{1, 40}, {8, 2000}, {4, 4}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 3, {{3, 4}, {1, 40}, {8, 2000}}, ANY_AXES, PLAIN},
    {FAMILY_MOVE, 3, {{1, 4}, {1, 40}, {16, 2000}}, ANY_AXES, PIXELS},
    {FAMILY_MOVE, 3, {{2, 9}, {2, 9}, {16, 700}}, AXIS(0) | AXIS(2), PLAIN},
    {FAMILY_MOVE, 5, {{2, 3}, {2, 3}, {2, 3}, {2, 3}, {16, 300}}, THREE_GROUPS, PLAIN},
    {FAMILY_MOVE, 6, {{2, 3}, {2, 3}, {2, 3}, {2, 3}, {2, 3}, {16, 200}}, THREE_GROUPS, PLAIN},
    {FAMILY_MOVE,
     7,
     {{2, 3}, {2, 2}, {2, 3}, {2, 2}, {2, 3}, {2, 2}, {16, 150}},
     FOUR_GROUPS,
     PLAIN},
    {FAMILY_MOVE,
     8,
     {{2, 3}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 3}, {16, 100}},
     FOUR_GROUPS,
     PLAIN},

    {FAMILY_PAD, ANY_RANK, {{0, 0}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_PAD, 3, {{1, 5}, {1, 40}, {1, 200}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_PAD, 6, {{2, 3}, {2, 2}, {2, 2}, {2, 2}, {2, 2}, {2, 3}}, ANY_AXES, ANY_LAYOUT},
    {FAMILY_PAD, 1, {{1, 200000}}, ANY_AXES, PLAIN},
    {FAMILY_PAD, 3, {{1, 3}, {1, 200}, {16, 5000}}, ANY_AXES, PLAIN},
    {FAMILY_PAD, 3, {{1, 100}, {2, 700}, {3, 4}}, AXIS(0) | AXIS(1), PLAIN},
};

const size_t aim_count = COUNT(aims);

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
