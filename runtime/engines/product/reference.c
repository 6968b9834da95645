#include "op/reference.h"

#include "engines/product/product.h"

#include <math.h>
#include <string.h>

// An element of a dense operand whose axes of extent 1 repeat.
static double element(const struct kiln_host_call *host, int operand, const int64_t *index)
{
    const kiln_desc *desc = &host->call->operands[operand].desc;
    int64_t position = 0;
    for (int32_t axis = 0; axis < desc->rank; axis++) {
        position = position * desc->shape[axis] + (desc->shape[axis] > 1 ? index[axis] : 0);
    }
    return creal(host->operands[operand][position]);
}

// The generated cases give both operands the output's rank.
static double matmul_at(const struct kiln_host_call *host, const int64_t *index)
{
    const int32_t last = host->call->rank - 1;
    int64_t left[KILN_MAX_RANK];
    int64_t right[KILN_MAX_RANK];
    memcpy(left, index, sizeof left);
    memcpy(right, index, sizeof right);
    double total = 0;
    for (int64_t term = 0; term < host->call->operands[1].desc.shape[last]; term++) {
        left[last] = right[last - 1] = term;
        total += element(host, 1, left) * element(host, 2, right);
    }
    return total;
}

// The input's index that a tap joins to the output's, or INT64_MIN.
static int64_t source_of(const kiln_window *window, bool is_transposed, int64_t index, int64_t tap)
{
    const int64_t upsampled = index + window->before - tap * window->dilation;
    return !is_transposed ? index * window->stride - window->before + tap * window->dilation
           : upsampled % window->stride == 0 ? upsampled / window->stride
                                             : INT64_MIN;
}

// The generated cases have two spatial axes.
static double window_at(const struct kiln_host_call *host, const struct kiln_windowed *sizes,
                        const int64_t *index)
{
    const enum kiln_window_op op = kiln_window_op_of(host->call);
    const int32_t first = sizes->channel_axis == 1 ? 2 : 1;
    const int64_t column = index[sizes->channel_axis];
    double total = op == KILN_MAX_POOL ? -INFINITY : 0;
    int64_t counted = 0;
    int64_t tap[3] = {0};
    do {
        int64_t source[4] = {index[0]};
        bool is_inside = true;
        bool counts = true;
        for (int axis = 0; axis < 2; axis++) {
            const kiln_window *window = &sizes->along[axis];
            const int64_t at =
                source_of(window, op == KILN_CONV_TRANSPOSE, index[first + axis], tap[1 + axis]);
            source[first + axis] = at;
            is_inside = is_inside && at >= 0 && at < window->source;
            counts = counts && at >= window->counted_from && at < window->counted_to;
        }
        const int64_t channel = column / sizes->group_outputs * sizes->group_inputs + tap[0];
        source[sizes->channel_axis] = channel;
        const int64_t weight[] = {op == KILN_CONV ? column : channel,
                                  op == KILN_CONV ? tap[0] : column % sizes->group_outputs, tap[1],
                                  tap[2]};
        counted += counts;
        if (is_inside) {
            const double value = element(host, KILN_INPUT, source);
            total = op == KILN_MAX_POOL   ? fmax(total, value)
                    : op == KILN_AVG_POOL ? total + value
                                          : total + value * element(host, KILN_WEIGHTS, weight);
        }
    } while (kiln_next_index(
        3, (int64_t[]){sizes->group_inputs, sizes->along[0].taps, sizes->along[1].taps}, tap));
    return op == KILN_AVG_POOL ? total / (double)kiln_max(counted, 1) : total;
}

static bool compute(const struct kiln_host_call *host, kiln_value *output)
{
    const struct kiln_call *call = host->call;
    struct kiln_windowed sizes = {0};
    int64_t index[KILN_MAX_RANK] = {0};
    if (call->rules->options && kiln_windowed_read(call, &sizes) != KILN_OK) {
        return false;
    }
    do {
        *output++ = call->rules->options ? window_at(host, &sizes, index) : matmul_at(host, index);
    } while (kiln_next_index(call->rank, call->shape, index));
    return true;
}

// Gives the last input strides. `order` lists its axes from the innermost.
static void store_in_order(const struct kiln_case_generator *generator,
                           const int order[KILN_MAX_RANK])
{
    kiln_desc *desc = &generator->inputs[generator->input_count - 1];
    int64_t stride = 1;
    desc->strided = 1;
    for (int32_t at = 0; at < desc->rank; at++) {
        desc->strides[order[at]] = stride;
        stride *= desc->shape[order[at]];
    }
}

static void add_pair(struct kiln_case_generator *generator, const char *name, int64_t y, int64_t x)
{
    int64_t *list = generator->lists[generator->attr_count];
    list[0] = y;
    list[1] = x;
    generator->attrs[generator->attr_count++] = kiln_attr_ints(name, list, 2);
}

static void generate_matmul(struct kiln_case_generator *generator)
{
    const int64_t items = KILN_PICK(generator, 1, 1, 2);
    const int64_t rows = KILN_PICK(generator, 1, 1, 7, 40, 131);
    const int64_t columns = KILN_PICK(generator, 1, 5, 24, 67, 72, 264);
    const int64_t k = rows * columns < 600 ? KILN_PICK(generator, 19, 64, 1160, 4099)
                                           : KILN_PICK(generator, 3, 16, 37, 72, 264);
    KILN_ADD_INPUT(generator, items, rows, k);
    KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, items), k, columns);
    store_in_order(generator, KILN_PICK(generator, 0, 1) ? (int[KILN_MAX_RANK]){2, 1, 0}
                                                         : (int[KILN_MAX_RANK]){1, 2, 0});
}

// Few of the other calls would be taken in patches.
static void generate_patched(struct kiln_case_generator *generator)
{
    const int64_t channels = KILN_PICK(generator, 16, 19, 136);
    KILN_ADD_INPUT(generator, 1, KILN_PICK(generator, 8, 11), 13, channels);
    generator->attrs[generator->attr_count++] = kiln_attr_int("layout", 1);
    add_pair(generator, "dilation", 1, KILN_PICK(generator, 1, 2));
    add_pair(generator, "padding", 1, KILN_PICK(generator, 0, 1));
    KILN_ADD_INPUT(generator, KILN_PICK(generator, 16, 37, 72), channels, 3, 3);
    store_in_order(generator, (int[KILN_MAX_RANK]){0, 1, 3, 2});
}

static void generate_window(struct kiln_case_generator *generator)
{
    const bool has_weights = kiln_option_find(generator->rules->options, "groups");
    const bool is_transposed = kiln_option_find(generator->rules->options, "output_padding");
    const bool is_depthwise = !has_weights || KILN_PICK(generator, 0, 1);
    const int64_t groups =
        is_depthwise ? KILN_PICK(generator, 3, 7, 16, 21, 40) : KILN_PICK(generator, 1, 1, 2);
    const int64_t inputs = is_depthwise ? 1 : KILN_PICK(generator, 3, 8, 24, 136);
    const int64_t outputs = is_depthwise ? 1 : KILN_PICK(generator, 5, 16, 72);
    const int64_t taps[] = {KILN_PICK(generator, 1, 2, 3),
                            KILN_PICK(generator, 1, 1, 2, 3, 3, 5, 7)};
    const int64_t size[] = {KILN_PICK(generator, 1, 4, 9), KILN_PICK(generator, 1, 7, 13)};
    const bool has_channels_last = KILN_PICK(generator, 0, 1, 1, 1);
    if (has_channels_last) {
        KILN_ADD_INPUT(generator, KILN_PICK(generator, 1, 2), size[0], size[1], groups * inputs);
    } else {
        KILN_ADD_INPUT(generator, 1, groups * inputs, size[0], size[1]);
    }
    generator->attrs[generator->attr_count++] = kiln_attr_int("layout", has_channels_last);
    add_pair(generator, "stride", KILN_PICK(generator, 1, 2), KILN_PICK(generator, 1, 1, 2, 2, 3));
    add_pair(generator, "dilation", KILN_PICK(generator, 1, 2), KILN_PICK(generator, 1, 1, 1, 2));
    add_pair(generator, "padding", KILN_PICK(generator, 0, taps[0] / 2),
             KILN_PICK(generator, 0, taps[1] / 2));
    if (!has_weights) {
        add_pair(generator, "window", taps[0], taps[1]);
        generator->attrs[generator->attr_count++] =
            kiln_attr_int("ceil", KILN_PICK(generator, 0, 1));
        return;
    }
    generator->attrs[generator->attr_count++] = kiln_attr_int("groups", groups);
    KILN_ADD_INPUT(generator, groups * (is_transposed ? inputs : outputs),
                   is_transposed ? outputs : inputs, taps[0], taps[1]);
    store_in_order(generator, KILN_PICK(generator, 0, 1, 1)
                                  ? (int[KILN_MAX_RANK]){is_transposed, !is_transposed, 3, 2}
                                  : (int[KILN_MAX_RANK]){!is_transposed, 3, 2, is_transposed});
}

static void generate_case(struct kiln_case_generator *generator)
{
    if (!generator->rules->options) {
        generate_matmul(generator);
    } else if (strcmp(generator->rules->name, "conv") == 0 && KILN_PICK(generator, 0, 0, 0, 0, 1)) {
        generate_patched(generator);
    } else {
        generate_window(generator);
    }
}

const struct kiln_reference kiln_product_reference = {.compute = compute,
                                                      .generate_case = generate_case};
