#include "pipeline/views.h"

#include "base/object.h"

#define LIST(list_name)                                                                            \
    {                                                                                              \
        .name = (list_name), .kind = KILN_OPTION_AXES                                              \
    }
#define FLAG(flag_name)                                                                            \
    {                                                                                              \
        .name = (flag_name), .kind = KILN_OPTION_FLAG                                              \
    }
#define OPTIONS(...) ((const struct kiln_option[]){__VA_ARGS__, {0}})

static int64_t number(const union kiln_option_value *options, int row)
{
    return options[row].list.items[0];
}

static kiln_status reshape(struct kiln_view *view, const union kiln_option_value *options)
{
    return kiln_view_reshape(view, (int64_t)options->list.count, options->list.items);
}

static kiln_status reshape_back(struct kiln_view *view, const union kiln_option_value *options,
                                const kiln_desc *input)
{
    (void)options;
    return kiln_view_reshape(view, input->rank, input->shape);
}

static kiln_status broadcast(struct kiln_view *view, const union kiln_option_value *options)
{
    return kiln_view_broadcast(view, (int64_t)options->list.count, options->list.items);
}

static kiln_status slice(struct kiln_view *view, const union kiln_option_value *options)
{
    return kiln_view_slice(view, number(options, 0), number(options, 1), number(options, 2),
                           number(options, 3));
}

static kiln_status windows(struct kiln_view *view, const union kiln_option_value *options)
{
    return kiln_view_windows(view, number(options, 0), number(options, 1), number(options, 2));
}

// With no axes, the order is reversed.
static kiln_status transpose(struct kiln_view *view, const union kiln_option_value *options)
{
    const struct kiln_list *axes = &options->list;
    const int32_t rank = view->desc.rank;
    int32_t order[KILN_MAX_RANK] = {0};
    if (axes->count > 0 && axes->count != (size_t)rank) {
        return KILN_INVALID("the order has %zu axes, but the input has %d", axes->count, rank);
    }
    for (int32_t axis = 0; axis < rank; axis++) {
        KILN_TRY(
            kiln_axis_resolve(axes->count ? axes->items[axis] : -1 - axis, rank, order + axis));
    }
    return kiln_view_transpose(view, order);
}

static kiln_status move(struct kiln_view *view, int64_t from, int64_t to)
{
    int32_t order[KILN_MAX_RANK] = {0};
    int32_t source = 0;
    int32_t target = 0;
    KILN_TRY(kiln_axis_resolve(from, view->desc.rank, &source));
    KILN_TRY(kiln_axis_resolve(to, view->desc.rank, &target));
    for (int32_t axis = 0; axis < view->desc.rank; axis++) {
        const int32_t other = axis - (axis > target);
        order[axis] = axis == target ? source : other + (other >= source);
    }
    return kiln_view_transpose(view, order);
}

static kiln_status move_axis(struct kiln_view *view, const union kiln_option_value *options)
{
    return move(view, number(options, 0), number(options, 1));
}

static kiln_status move_axis_back(struct kiln_view *view, const union kiln_option_value *options,
                                  const kiln_desc *input)
{
    (void)input;
    return move(view, number(options, 1), number(options, 0));
}

static kiln_status flip(struct kiln_view *view, const union kiln_option_value *options)
{
    const struct kiln_list *axes = &options->list;
    uint32_t flipped = 0;
    for (size_t at = 0; at < (axes->all ? (size_t)view->desc.rank : axes->count); at++) {
        int32_t axis = 0;
        KILN_TRY(
            kiln_axis_resolve(axes->all ? (int64_t)at : axes->items[at], view->desc.rank, &axis));
        const int64_t extent = view->desc.shape[axis];
        if (!(flipped >> axis & 1) && extent > 0) {
            KILN_TRY(kiln_view_slice(view, axis, extent - 1, extent, -1));
        }
        flipped |= 1U << axis;
    }
    return KILN_OK;
}

// Checks what one pipeline hands to another.
static kiln_status expect(struct kiln_view *view, const union kiln_option_value *options)
{
    const struct kiln_list *shape = &options[0].list;
    const bool has_leading_axes = options[1].flag;
    const int32_t leading = view->desc.rank - (int32_t)shape->count;
    if (leading < 0 || (leading > 0 && !has_leading_axes) ||
        memcmp(view->desc.shape + leading, shape->items, shape->count * sizeof(int64_t)) != 0) {
        return KILN_INVALID("its shape is %s, but should %s %s", KILN_SHAPE(view->desc),
                            has_leading_axes ? "end in" : "be",
                            kiln_format_list(shape->items, (int32_t)shape->count).text);
    }
    return KILN_OK;
}

static kiln_status keep(struct kiln_view *view, const union kiln_option_value *options)
{
    (void)view;
    (void)options;
    return KILN_OK;
}

static const struct kiln_view_rules rules[] = {
    {"reshape", OPTIONS(LIST("shape")), .apply = reshape, .undo = reshape_back},
    {"broadcast", OPTIONS(LIST("shape")), .apply = broadcast},
    {"slice", OPTIONS(LIST("axis"), LIST("start"), LIST("count"), LIST("step")), .apply = slice},
    {"windows", OPTIONS(LIST("axis"), LIST("size"), LIST("step")), .apply = windows},
    {"transpose", OPTIONS(LIST("axes")), .apply = transpose},
    {"move_axis", OPTIONS(LIST("from"), LIST("to")), .apply = move_axis, .undo = move_axis_back},
    {"flip", OPTIONS(LIST("axes")), .apply = flip},
    {"concat", OPTIONS(LIST("axis"), FLAG("leaves_room")), .apply = NULL},
    {"expect", OPTIONS(LIST("shape"), FLAG("leading")), .apply = expect, .undo = reshape_back},
    {"pick", OPTIONS(LIST("index")), .apply = keep, .undo = reshape_back, .picks = true},
    {"after", (const struct kiln_option[]){{0}}, .apply = keep, .undo = reshape_back,
     .follows = true},
};

const struct kiln_view_rules *kiln_view_rules_named(const char *name)
{
    for (size_t at = 0; at < KILN_COUNT(rules); at++) {
        if (strcmp(rules[at].name, name) == 0) {
            return &rules[at];
        }
    }
    return NULL;
}
