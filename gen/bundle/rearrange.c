#include "bundle/rearrange.h"

#include "base/numbers.h"

#include <string.h>

// Rows are filled together, this many columns at a time, so that a transpose stays in the cache.
enum { TILE_COLUMNS = 256 };

static int64_t row_count(const struct arrangement *arrangement)
{
    int64_t rows = 1;
    for (int32_t axis = 0; axis < arrangement->rank - 1; axis++) {
        rows *= arrangement->shape[axis];
    }
    return rows;
}

static int64_t row_pitch(const struct arrangement *arrangement)
{
    return arrangement->shape[arrangement->rank - 1];
}

uint64_t arranged_size(const struct arrangement *arrangement)
{
    return (uint64_t)(row_count(arrangement) * row_pitch(arrangement)) * arrangement->element_size;
}

static bool keeps_order(const struct arrangement *arrangement)
{
    const int32_t last = arrangement->rank - 1;
    int64_t stride = 1;
    for (int32_t axis = last; axis >= 0; axis--) {
        const int64_t extent = axis == last ? arrangement->row_elements : arrangement->shape[axis];
        if (extent > 1 && arrangement->strides[axis] != stride) {
            return false;
        }
        stride *= extent;
    }
    return true;
}

// The constant's bytes before this one, without the padding.
static uint64_t unpadded(const struct arrangement *arrangement, uint64_t byte)
{
    const int64_t element = (int64_t)(byte / arrangement->element_size);
    const int64_t row = element / row_pitch(arrangement);
    const int64_t column = kiln_min(element % row_pitch(arrangement), arrangement->row_elements);
    return (uint64_t)(row * arrangement->row_elements + column) * arrangement->element_size;
}

struct byte_range source_range(const struct arrangement *arrangement, struct byte_range part)
{
    if (!keeps_order(arrangement)) {
        part = (struct byte_range){0, arranged_size(arrangement)};
    }
    const uint64_t start = unpadded(arrangement, part.start);
    return (struct byte_range){start, unpadded(arrangement, part.start + part.size) - start};
}

// The source's element that a row starts with.
static int64_t row_start(const struct arrangement *arrangement, int64_t row)
{
    int64_t start = 0;
    for (int32_t axis = arrangement->rank - 2; axis >= 0; axis--) {
        start += row % arrangement->shape[axis] * arrangement->strides[axis];
        row /= arrangement->shape[axis];
    }
    return start;
}

static inline void copy_each(uint8_t *to, const uint8_t *from, size_t count, size_t stride,
                             size_t size)
{
    for (size_t at = 0; at < count; at++) {
        memcpy(to + at * size, from + at * stride * size, size);
    }
}

// A copy of a constant size needs no call for each element.
static void copy_strided(uint8_t *to, const uint8_t *from, size_t count, size_t stride, size_t size)
{
    if (stride == 1) {
        memcpy(to, from, count * size);
    } else if (size == 4) {
        copy_each(to, from, count, stride, 4);
    } else if (size == 2) {
        copy_each(to, from, count, stride, 2);
    } else {
        copy_each(to, from, count, stride, size);
    }
}

void rearrange(const struct arrangement *arrangement, struct byte_range part, const uint8_t *source,
               uint8_t *result)
{
    const size_t size = arrangement->element_size;
    const int64_t pitch = row_pitch(arrangement);
    const int64_t stride = arrangement->strides[arrangement->rank - 1];
    const int64_t first = (int64_t)(part.start / size);
    const int64_t end = first + (int64_t)(part.size / size);
    const int64_t skipped = (int64_t)(source_range(arrangement, part).start / size);
    const int64_t tile = stride == 1 ? pitch : TILE_COLUMNS;
    memset(result, 0, (size_t)part.size);
    for (int64_t column = 0; column < arrangement->row_elements; column += tile) {
        const int64_t tile_end = kiln_min(column + tile, arrangement->row_elements);
        for (int64_t row = first / pitch; row * pitch < end; row++) {
            const int64_t left = kiln_max(column, first - row * pitch);
            const int64_t right = kiln_min(tile_end, end - row * pitch);
            if (left < right) {
                const int64_t from = row_start(arrangement, row) + left * stride - skipped;
                copy_strided(result + (size_t)(row * pitch + left - first) * size,
                             source + (size_t)from * size, (size_t)(right - left), (size_t)stride,
                             size);
            }
        }
    }
}
