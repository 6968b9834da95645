// Two strided layouts share a byte if sum(stride[k] * x[k]) = target has a solution in bounded
// whole numbers. That is hard in general, but real views have nested strides, which prune at once.
#include "shape/overlap.h"

#include "base/numbers.h"

enum { MAX_TERMS = 2 * (KILN_MAX_RANK + 1), MAX_TRIES = 1 << 14 };

// Sorted by falling stride. x[k] runs from 0 to most[k].
struct equation {
    int64_t stride[MAX_TERMS];
    int64_t most[MAX_TERMS];
    int count;
    int tries;
};

static void insert_term(struct equation *equation, int64_t stride, int64_t most)
{
    int at = equation->count++;
    for (; at > 0 && equation->stride[at - 1] < stride; at--) {
        equation->stride[at] = equation->stride[at - 1];
        equation->most[at] = equation->most[at - 1];
    }
    equation->stride[at] = stride;
    equation->most[at] = most;
}

static void add_term(struct equation *equation, int64_t stride, int64_t most)
{
    for (int at = 0; at < equation->count; at++) {
        if (equation->stride[at] == stride) {
            equation->most[at] += most;
            return;
        }
    }
    if (stride > 0 && most > 0) {
        insert_term(equation, stride, most);
    }
}

// Adds the layout's axes and the bytes of an element. Returns the address of its lowest byte.
static int64_t add_layout(struct equation *equation, const struct kiln_geometry *geometry,
                          int64_t address, int64_t *span)
{
    int64_t lowest = address;
    *span = geometry->element_size - 1;
    add_term(equation, 1, *span);
    for (int32_t axis = 0; axis < geometry->desc.rank; axis++) {
        const int64_t stride = geometry->layout.strides[axis] * geometry->element_size;
        const int64_t most = geometry->desc.shape[axis] - 1;
        add_term(equation, kiln_abs(stride), most);
        lowest += kiln_min(stride * most, 0);
        *span += kiln_abs(stride * most);
    }
    return lowest;
}

// `reach` is the largest sum that the terms from `term` on can make.
static bool may_solve(struct equation *equation, int term, int64_t target, int64_t reach)
{
    if (target < 0 || target > reach || term == equation->count) {
        return target == 0;
    }
    // The larger terms add multiples of their divisor, so the smaller must reach the remainder.
    int64_t divisor = 0;
    int64_t smaller_reach = reach;
    for (int at = term; at < equation->count; at++) {
        divisor = kiln_gcd(divisor, equation->stride[at]);
        smaller_reach -= equation->stride[at] * equation->most[at];
        if (target % divisor > smaller_reach) {
            return false;
        }
    }
    const int64_t stride = equation->stride[term];
    const int64_t rest = reach - stride * equation->most[term];
    const int64_t highest = kiln_min(equation->most[term], target / stride);
    for (int64_t x = kiln_ceil_div(kiln_max(target - rest, 0), stride); x <= highest; x++) {
        if (++equation->tries > MAX_TRIES ||
            may_solve(equation, term + 1, target - x * stride, rest)) {
            return true;
        }
    }
    return false;
}

bool kiln_layouts_overlap(const struct kiln_geometry *a, int64_t a_address,
                          const struct kiln_geometry *b, int64_t b_address)
{
    if (a->count == 0 || b->count == 0) {
        return false;
    }
    // Counting b's indices from its highest byte down makes every stride positive.
    struct equation equation = {0};
    int64_t a_span = 0;
    int64_t b_span = 0;
    const int64_t a_lowest = add_layout(&equation, a, a_address, &a_span);
    const int64_t b_lowest = add_layout(&equation, b, b_address, &b_span);
    return may_solve(&equation, 0, b_lowest + b_span - a_lowest, a_span + b_span);
}

bool kiln_overlaps_itself(const struct kiln_geometry *geometry, bool padding)
{
    const kiln_desc *desc = &geometry->desc;
    struct equation axes = {0};
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        const int64_t extent =
            desc->shape[axis] + (padding ? desc->pad_before[axis] + desc->pad_after[axis] : 0);
        if (extent == 0) {
            return false;
        }
        if (extent > 1) {
            insert_term(&axes, kiln_abs(geometry->layout.strides[axis]), extent - 1);
        }
    }
    // Two indices meet if their difference moves nowhere. Take each axis in turn as the first on
    // which they differ; on the later ones the difference may have either sign.
    for (int first = 0; first < axes.count; first++) {
        struct equation equation = {0};
        int64_t later = 0;
        add_term(&equation, axes.stride[first], axes.most[first] - 1);
        for (int at = first + 1; at < axes.count; at++) {
            add_term(&equation, axes.stride[at], 2 * axes.most[at]);
            later += axes.stride[at] * axes.most[at];
        }
        if (may_solve(&equation, 0, later - axes.stride[first],
                      2 * later + axes.stride[first] * (axes.most[first] - 1))) {
            return true;
        }
    }
    return false;
}
