#include "engines/map/tiling.h"

#include "engines/map/tiles_job.h"

// A side is a multiple of this, to keep vectors whole, if the axis is cut into enough parts that
// little is lost by it.
enum { ROUND_SIDE = 16, MANY_PARTS = 8 };

// A single element. For reading, an axis along which the input repeats comes last.
static struct kiln_tiling begin(const struct kiln_space *space, int input)
{
    struct kiln_tiling tiling = {.space = space};
    struct kiln_space sorted = *space;
    for (int at = 0; at < space->rank; at++) {
        int64_t *stride = &sorted.axis[at].stride[input];
        *stride = *stride ? *stride : INT64_MAX;
        sorted.axis[at].origin = at;
    }
    kiln_space_sort(&sorted, input);
    for (int at = 0; at < space->rank; at++) {
        tiling.order[KILN_WRITING][at] = at;
        tiling.order[KILN_READING][at] = (int)sorted.axis[at].origin;
        tiling.side[at] = 1;
    }
    return tiling;
}

// Elements that are contiguous in memory.
struct span {
    int64_t length;
    int next_axis; // The one that would lengthen it, or -1.
};

static struct span span_of(const struct kiln_tiling *tiling, enum kiln_tile_order order)
{
    struct span span = {1, -1};
    for (int at = 0; at < tiling->space->rank && span.next_axis < 0; at++) {
        const int axis = tiling->order[order][at];
        span.length *= tiling->side[axis];
        span.next_axis = tiling->side[axis] < tiling->space->axis[axis].extent ? axis : -1;
    }
    return span;
}

// Makes a span up to twice as long, by cutting its next axis into fewer even parts.
static bool grow(struct kiln_tiling *tiling, enum kiln_tile_order order, int64_t capacity)
{
    const int axis = span_of(tiling, order).next_axis;
    int64_t others = 1;
    int rank = 1;
    for (int at = 0; at < tiling->space->rank; at++) {
        others *= at == axis ? 1 : tiling->side[at];
        rank += at != axis && tiling->side[at] > 1;
    }
    if (axis < 0 || rank > KILN_TILE_RANK) {
        return false;
    }
    const int64_t old = tiling->side[axis];
    const int64_t extent = tiling->space->axis[axis].extent;
    const int64_t most = kiln_min(2 * old + 1, capacity / kiln_max(others, 1));
    const int64_t unit = most / 2 >= ROUND_SIDE && extent >= most * MANY_PARTS ? ROUND_SIDE : 1;
    const int64_t parts = kiln_ceil_div(extent, most / unit * unit);
    tiling->side[axis] = kiln_max(old, kiln_ceil_div(kiln_ceil_div(extent, parts), unit) * unit);
    return tiling->side[axis] > old;
}

struct kiln_tiling kiln_tiling_of(const struct kiln_space *space, int input, int64_t capacity,
                                  int64_t bias)
{
    struct kiln_tiling tiling = begin(space, input);
    for (bool grew = true; grew;) {
        const bool reads_less =
            bias * span_of(&tiling, KILN_READING).length < span_of(&tiling, KILN_WRITING).length;
        grew = grow(&tiling, reads_less ? KILN_READING : KILN_WRITING, capacity) ||
               grow(&tiling, reads_less ? KILN_WRITING : KILN_READING, capacity);
    }
    return tiling;
}

int64_t kiln_input_span(const struct kiln_space *space, int input, int64_t elements)
{
    struct kiln_tiling tiling = begin(space, input);
    for (bool grew = true; grew;) {
        grew = grow(&tiling, KILN_WRITING, elements);
    }
    const struct span span = span_of(&tiling, KILN_READING);
    return span.next_axis < 0 || space->axis[span.next_axis].stride[input] == 0 ? elements
                                                                                : span.length;
}
