// The shape rule of convolutions and pools.
#include "engines/product/product.h"

#include <inttypes.h>

enum { NOT_SAME, SAME_UPPER, SAME_LOWER };

// One spatial axis, as the caller gave it.
struct given_axis {
    int32_t axis;
    int64_t source, taps, stride, dilation, before, after, added;
};

// An option of one number, or of one for each of `count` places.
static kiln_status read_number(const struct kiln_call *call, int row, int32_t count, int32_t place,
                               int64_t least, int64_t *number)
{
    const struct kiln_list *list = &call->options[row].list;
    const char *name = call->rules->options[row].name;
    if (list->count > 1 && list->count != (size_t)count) {
        return KILN_INVALID("%s has %zu numbers, but takes 1 or %d", name, list->count, count);
    }
    *number = list->count == 0 ? least : list->items[list->count > 1 ? place : 0];
    return *number >= least ? kiln_check_extent(*number, name)
                            : KILN_INVALID("%s cannot be 0", name);
}

static kiln_status read_axis(const struct kiln_call *call, int32_t axes, int32_t place,
                             struct given_axis *given)
{
    const enum kiln_window_op op = kiln_window_op_of(call);
    const size_t pads = call->options[KILN_PADDING].list.count;
    const int32_t widths = pads == (size_t)axes ? axes : 2 * axes;
    KILN_TRY(read_number(call, KILN_STRIDE, axes, place, 1, &given->stride));
    KILN_TRY(read_number(call, KILN_DILATION, axes, place, 1, &given->dilation));
    KILN_TRY(read_number(call, KILN_PADDING, widths, place, 0, &given->before));
    KILN_TRY(read_number(call, KILN_PADDING, widths, place + widths - axes, 0, &given->after));
    if (op == KILN_CONV_TRANSPOSE) {
        KILN_TRY(read_number(call, KILN_OUTPUT_PADDING, axes, place, 0, &given->added));
    } else if (call->options[KILN_SAME].word != NOT_SAME && (given->before || given->after)) {
        return KILN_INVALID("give padding or same, not both");
    }
    if (op >= KILN_MAX_POOL) {
        return call->options[KILN_WINDOW].list.count > 0
                   ? read_number(call, KILN_WINDOW, axes, place, 1, &given->taps)
                   : KILN_INVALID("it needs the option window");
    }
    const kiln_desc *weights = &call->operands[KILN_WEIGHTS].desc;
    given->taps = weights->shape[2 + place];
    return given->taps > 0
               ? kiln_check_extent(given->taps, "an axis")
               : KILN_INVALID("axis %d of the weights %s is 0", 2 + place, KILN_SHAPE(*weights));
}

static kiln_status conv_extent(const struct kiln_call *call, struct given_axis *given,
                               int64_t *extent)
{
    const int64_t reach = (given->taps - 1) * given->dilation + 1;
    const uint32_t same = call->options[KILN_SAME].word;
    if (same != NOT_SAME) {
        *extent = kiln_ceil_div(given->source, given->stride);
        const int64_t total = kiln_max((*extent - 1) * given->stride + reach - given->source, 0);
        given->before = (total + (same == SAME_LOWER)) / 2;
        given->after = total - given->before;
        return KILN_OK;
    }
    const bool rounds_up =
        kiln_window_op_of(call) >= KILN_MAX_POOL && call->options[KILN_CEIL].flag;
    const int64_t padded = given->source + given->before + given->after;
    const int64_t room = padded - reach + (rounds_up ? given->stride - 1 : 0);
    *extent = room >= 0 ? room / given->stride + 1 : 0;
    *extent -= rounds_up && room >= 0 && (*extent - 1) * given->stride >= padded - given->after;
    return room >= 0 || given->source == 0
               ? KILN_OK
               : KILN_INVALID("the window covers %" PRId64
                              " elements, but axis %d of shape %s has %" PRId64 " with its padding",
                              reach, given->axis, KILN_SHAPE(call->operands[1].desc), padded);
}

static kiln_status transposed_extent(const struct given_axis *given, int64_t *extent)
{
    const int64_t whole = (given->source - 1) * given->stride +
                          (given->taps - 1) * given->dilation + 1 + given->added;
    *extent = given->source > 0 ? whole - given->before - given->after : 0;
    return *extent >= 0
               ? KILN_OK
               : KILN_INVALID("the padding of axis %d is more than its %" PRId64 " elements",
                              given->axis, whole);
}

static kiln_status find_window(const struct kiln_call *call, struct given_axis given,
                               kiln_window *window)
{
    const enum kiln_window_op op = kiln_window_op_of(call);
    int64_t extent = 0;
    KILN_TRY(kiln_check_extent(given.source, "an axis"));
    KILN_TRY(kiln_check_extent((given.taps - 1) * given.dilation, "the window"));
    KILN_TRY(op == KILN_CONV_TRANSPOSE ? transposed_extent(&given, &extent)
                                       : conv_extent(call, &given, &extent));
    KILN_TRY(kiln_check_extent(kiln_max(extent, given.source) + given.before + given.after,
                               "an axis with its padding"));
    const bool counts_padding = op == KILN_AVG_POOL && call->options[KILN_COUNT_PADDING].flag;
    *window = (kiln_window){.source = (int32_t)given.source,
                            .extent = (int32_t)extent,
                            .taps = (int32_t)given.taps,
                            .stride = (int32_t)given.stride,
                            .dilation = (int32_t)given.dilation,
                            .before = (int32_t)given.before,
                            .counted_from = (int32_t)(counts_padding ? -given.before : 0),
                            .counted_to = (int32_t)(given.source + counts_padding * given.after)};
    return KILN_OK;
}

static kiln_status find_groups(const struct kiln_call *call, struct kiln_windowed *windowed)
{
    const kiln_desc *input = &call->operands[KILN_INPUT].desc;
    const kiln_desc *weights = &call->operands[KILN_WEIGHTS].desc;
    const bool is_transposed = kiln_window_op_of(call) == KILN_CONV_TRANSPOSE;
    const int64_t channels = input->shape[windowed->channel_axis];
    if (weights->rank != input->rank) {
        return KILN_INVALID("the input %s and the weights %s must have the same number of axes",
                            KILN_SHAPE(*input), KILN_SHAPE(*weights));
    }
    KILN_TRY(read_number(call, KILN_GROUPS, 1, 0, 1, &windowed->groups));
    const int64_t groups = windowed->groups;
    if (weights->shape[0] % groups != 0 || channels % groups != 0) {
        return KILN_INVALID(
            "%" PRId64 " groups do not divide axis %d of the input %s and axis 0 of "
            "the weights %s",
            groups, windowed->channel_axis, KILN_SHAPE(*input), KILN_SHAPE(*weights));
    }
    windowed->group_inputs = is_transposed ? weights->shape[0] / groups : weights->shape[1];
    windowed->group_outputs = is_transposed ? weights->shape[1] : weights->shape[0] / groups;
    KILN_TRY(
        kiln_check_extent(kiln_max(windowed->group_inputs, windowed->group_outputs), "an axis"));
    if (channels / groups != windowed->group_inputs) {
        return KILN_INVALID("axis %d of the input %s has %" PRId64
                            " channels, but axis %d of the weights %s, with groups = %" PRId64
                            ", takes %" PRId64,
                            windowed->channel_axis, KILN_SHAPE(*input), channels, !is_transposed,
                            KILN_SHAPE(*weights), groups, windowed->group_inputs * groups);
    }
    return KILN_OK;
}

kiln_status kiln_windowed_read(const struct kiln_call *call, struct kiln_windowed *windowed)
{
    const kiln_desc *input = &call->operands[KILN_INPUT].desc;
    const bool has_channels_last = call->options[KILN_LAYOUT].word;
    const int32_t axes = input->rank - 2;
    if (axes < 1 || axes > 2) {
        return KILN_INVALID("the input needs a batch, channels and 1 or 2 spatial axes, but has "
                            "shape %s",
                            KILN_SHAPE(*input));
    }
    const int32_t channel_axis = has_channels_last ? axes + 1 : 1;
    *windowed = (struct kiln_windowed){
        axes, channel_axis, input->shape[channel_axis], 1, 1, {{1, 1, 1, 1, 1, 0, 0, 1}}};
    KILN_TRY(kiln_window_op_of(call) < KILN_MAX_POOL ? find_groups(call, windowed) : KILN_OK);
    int64_t k = windowed->group_inputs;
    for (int32_t place = 0; place < axes; place++) {
        struct given_axis given = {.axis = place + 2 - has_channels_last};
        given.source = input->shape[given.axis];
        KILN_TRY(read_axis(call, axes, place, &given));
        KILN_TRY(find_window(call, given, &windowed->along[place + 2 - axes]));
        k *= given.taps;
        KILN_TRY(kiln_check_extent(k, "the number of terms in a sum"));
    }
    return KILN_OK;
}

kiln_status kiln_windowed_infer(struct kiln_call *call, kiln_desc *output)
{
    struct kiln_windowed windowed;
    KILN_TRY(kiln_windowed_read(call, &windowed));
    const int32_t axes = windowed.spatial_axes;
    output->rank = axes + 2;
    output->shape[0] = call->operands[KILN_INPUT].desc.shape[0];
    output->shape[windowed.channel_axis] = windowed.groups * windowed.group_outputs;
    for (int32_t place = 0; place < axes; place++) {
        output->shape[place + 1 + (windowed.channel_axis == 1)] =
            windowed.along[place + 2 - axes].extent;
    }
    return kiln_window_op_of(call) < KILN_MAX_POOL ? kiln_product_settle(call, output)
                                                   : kiln_result_settle(call, 2, output);
}
