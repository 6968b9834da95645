#include "op/fields.h"

#include "base/object.h"

static void add(struct kiln_fields *fields, kiln_attr attr)
{
    fields->attrs[fields->count++] = attr;
}

// A list past the limit must repeat axes, as reverse allows. Each is kept once, and one twice.
static size_t copy_axes(const kiln_op *op, int64_t *axes)
{
    const bool too_long = op->axis_count > KILN_MAX_LIST;
    size_t count = 0;
    for (size_t at = 0; at < op->axis_count; at++) {
        size_t place = too_long ? 0 : count;
        while (place < count && axes[place] != op->axes[at]) {
            place++;
        }
        if (place == KILN_MAX_LIST) {
            return op->axis_count;
        }
        axes[place] = op->axes[at];
        count += place == count;
    }
    if (too_long && count < KILN_MAX_LIST) {
        axes[count++] = axes[0];
    }
    return count;
}

static void add_unless_zero(const char *name, int64_t value, struct kiln_fields *fields)
{
    if (value != 0) {
        add(fields, kiln_attr_int(name, value));
    }
}

static void add_axes(const kiln_op *op, struct kiln_fields *fields)
{
    if (op->axis_count) {
        add(fields, kiln_attr_ints("axes", fields->axes, copy_axes(op, fields->axes)));
    }
    if (op->flags & KILN_ALL_AXES) {
        add(fields, kiln_attr_word("axes", "all"));
    }
    add_unless_zero("keep_dims", (op->flags & KILN_KEEP_DIMS) != 0, fields);
    add_unless_zero("innermost_first", (op->flags & KILN_INNERMOST_FIRST) != 0, fields);
}

static void add_widths(const char *name, const int64_t *widths, int32_t rank,
                       struct kiln_fields *fields)
{
    int32_t used = KILN_MAX_RANK;
    while (used > 0 && widths[used - 1] == 0) {
        used--;
    }
    if (used > 0) {
        add(fields, kiln_attr_ints(name, widths, (size_t)(used > rank ? used : rank)));
    }
}

kiln_status kiln_fields_read(const kiln_op *op, int32_t rank, struct kiln_fields *fields)
{
    if (op->flags & ~(uint32_t)(KILN_ALL_AXES | KILN_KEEP_DIMS | KILN_INNERMOST_FIRST)) {
        return KILN_INVALID("unknown flags 0x%x", op->flags);
    }
    if (op->axis_count && op->flags & KILN_ALL_AXES) {
        return KILN_INVALID("give a list of axes or the all-axes flag, not both");
    }
    KILN_TRY(op->axis_count ? kiln_check_pointer(op->axes, "the list of axes") : KILN_OK);
    fields->count = 0;
    fields->scale[0] = op->scale.numerator;
    fields->scale[1] = op->scale.denominator;
    add_axes(op, fields);
    if (op->scale.numerator != 1 || op->scale.denominator != 1) {
        add(fields, kiln_attr_reals("scale", fields->scale, 2));
    }
    add_unless_zero("round", op->rounding, fields);
    add_unless_zero("overflow", op->overflow, fields);
    add_widths("before", op->before, rank, fields);
    add_widths("after", op->after, rank, fields);
    add_unless_zero("mode", op->mode, fields);
    if (op->value.as.u != 0 || (unsigned)op->value.kind > KILN_SCALAR_COMPLEX) {
        add(fields, kiln_attr_number("value", op->value));
    }
    return KILN_OK;
}
