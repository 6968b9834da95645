#include "cli/run_options.h"

#include "shape/geometry.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static void split(const char *text, enum option_id id, struct list *list)
{
    list->count = 0;
    if (text && (size_t)snprintf(list->text, sizeof list->text, "%s", text) >= sizeof list->text) {
        usage_error("the value of --%s is too long", option_name(id));
    }
    for (char *rest = text && *text ? list->text : NULL; rest;) {
        if (list->count == MAX_ITEMS) {
            usage_error("--%s takes %d items at most", option_name(id), MAX_ITEMS);
        }
        const char *item = strsep(&rest, ",");
        list->items[list->count++] = item + strspn(item, " ");
    }
}

const char *item_for(const struct list *list, size_t input)
{
    const char *item = list->count == 1      ? list->items[0]
                       : input < list->count ? list->items[input]
                                             : "";
    return *item ? item : NULL;
}

// Parses a number up to `stop`, and returns what follows that, or null at the text's end.
static const char *parse_real(const char *text, char stop, enum option_id id, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || (*end != 0 && *end != stop)) {
        usage_error("--%s takes a number, with a point for decimals, not \"%s\"", option_name(id),
                    text);
    }
    return *end ? end + 1 : NULL;
}

// The same for a number or a fraction, such as 1/255.
static const char *parse_ratio(const char *text, char stop, enum option_id id, kiln_ratio *ratio)
{
    ratio->denominator = 1;
    const char *slash = strchr(text, '/');
    if (slash) {
        parse_real(text, '/', id, &ratio->numerator);
    }
    return slash ? parse_real(slash + 1, stop, id, &ratio->denominator)
                 : parse_real(text, stop, id, &ratio->numerator);
}

// Whole numbers stay exact. A complex one is written as Python does: 1+2j.
static kiln_scalar parse_scalar(const char *text, enum option_id id)
{
    char *end = NULL;
    errno = 0;
    const kiln_scalar whole =
        strchr(text, '-') ? kiln_int(strtoll(text, &end, 10)) : kiln_uint(strtoull(text, &end, 10));
    if (end != text && *end == 0 && errno == 0 && strcmp(text, "-0") != 0) {
        return whole;
    }
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        return kiln_int(strcasecmp(text, "true") == 0);
    }
    double real = strtod(text, &end);
    if (end != text && (*end == 'j' || *end == '+' || *end == '-') &&
        strchr(end, 'j') == text + strlen(text) - 1) {
        double imaginary = real;
        if (*end != 'j') {
            parse_real(end, 'j', id, &imaginary);
        }
        return kiln_complex(*end == 'j' ? 0 : (float)real, (float)imaginary);
    }
    parse_real(text, 0, id, &real);
    return kiln_real(real);
}

static int parse_word(const char *text, enum option_id id, const char *const *words,
                      const char *choices)
{
    for (int at = 0; text && words[at]; at++) {
        if (strcasecmp(text, words[at]) == 0) {
            return at;
        }
    }
    if (text) {
        usage_error("--%s takes %s, not \"%s\"", option_name(id), choices, text);
    }
    return 0;
}

kiln_type parse_type(const char *text, enum option_id id)
{
    const kiln_type type = kiln_type_from_name(text);
    if (text && type == KILN_NO_TYPE) {
        char names[200] = "";
        struct kiln_text list = {names, sizeof names, 0};
        for (int known = 1; kiln_type_name((kiln_type)known); known++) {
            kiln_text_add(&list, " %s", kiln_type_name((kiln_type)known));
        }
        usage_error("--%s: unknown type \"%s\"; the types are%s", option_name(id), text, names);
    }
    return type;
}

void parse_quantisation(const char *text, enum option_id id, kiln_desc *desc)
{
    kiln_ratio step;
    const char *zero = parse_ratio(text, ':', id, &step);
    desc->step = (float)(step.numerator / step.denominator);
    desc->zero_point = zero ? (int32_t)parse_integer(zero, id, INT16_MIN, INT16_MAX) : 0;
}

void parse_shape(const char *text, kiln_desc *desc)
{
    struct list list;
    split(text, OPTION_SHAPE, &list);
    desc->rank = (int32_t)list.count;
    for (size_t at = 0; at < list.count && at < KILN_MAX_RANK; at++) {
        desc->shape[at] = parse_integer(list.items[at], OPTION_SHAPE, 0, INT64_MAX);
    }
}

static void parse_axes(const char *text, struct request *request)
{
    struct list list;
    const bool all = text && strcasecmp(text, "all") == 0;
    split(all || (text && strcasecmp(text, "none") == 0) ? NULL : text, OPTION_AXES, &list);
    for (size_t at = 0; at < list.count; at++) {
        request->axes[at] =
            (int32_t)parse_integer(list.items[at], OPTION_AXES, INT32_MIN, INT32_MAX);
    }
    request->op.axes = request->axes;
    request->op.axis_count = list.count;
    request->op.flags |= all ? KILN_ALL_AXES : 0;
}

static void parse_pads(const char *text, struct request *request)
{
    struct list list;
    split(text, OPTION_PADS, &list);
    request->pad_count = (int32_t)list.count;
    for (size_t axis = 0; axis < list.count && axis < KILN_MAX_RANK; axis++) {
        char *colon = strchr(list.items[axis], ':');
        if (!colon) {
            usage_error("--pads takes BEFORE:AFTER for each axis, not \"%s\"", list.items[axis]);
        }
        *colon = 0;
        request->op.before[axis] = parse_integer(list.items[axis], OPTION_PADS, 0, INT64_MAX);
        request->op.after[axis] = parse_integer(colon + 1, OPTION_PADS, 0, INT64_MAX);
    }
}

static void parse_params(const struct arguments *arguments, struct request *request)
{
    if (arguments->counts[OPTION_PARAM] > KILN_MAX_PARAMS) {
        usage_error("an op has %d parameters at most", KILN_MAX_PARAMS);
    }
    for (size_t at = 0; at < arguments->counts[OPTION_PARAM]; at++) {
        const char *text = arguments->values[OPTION_PARAM][at];
        const char *equals = strchr(text, '=');
        if (!equals) {
            usage_error("--param takes NAME=VALUE, not \"%s\"", text);
        }
        snprintf(request->param_names[at], sizeof request->param_names[at], "%.*s",
                 (int)(equals - text), text);
        request->params[at] =
            (kiln_param){request->param_names[at], parse_scalar(equals + 1, OPTION_PARAM)};
    }
    request->op.params = request->params;
    request->op.param_count = arguments->counts[OPTION_PARAM];
}

void request_parse(const struct arguments *arguments, struct request *request)
{
    static const char *const roundings[] = {"half-even", "half-up", "zero", NULL};
    static const char *const overflows[] = {"wrap", "saturate", NULL};
    static const char *const modes[] = {"constant", "replicate", "reflect", "symmetric", NULL};
    *request = (struct request){.op = kiln_op_make(arguments->operands[0])};
    kiln_op *op = &request->op;
    op->flags = (option(arguments, OPTION_KEEP_DIMS) ? KILN_KEEP_DIMS : 0) |
                (option(arguments, OPTION_INNERMOST_FIRST) ? KILN_INNERMOST_FIRST : 0);
    op->output_type = parse_type(option(arguments, OPTION_OUT_TYPE), OPTION_OUT_TYPE);
    op->rounding = (kiln_rounding)parse_word(option(arguments, OPTION_ROUND), OPTION_ROUND,
                                             roundings, "half-even, half-up or zero");
    op->overflow = (kiln_overflow)parse_word(option(arguments, OPTION_OVERFLOW), OPTION_OVERFLOW,
                                             overflows, "wrap or saturate");
    op->mode = (kiln_border_mode)parse_word(option(arguments, OPTION_MODE), OPTION_MODE, modes,
                                            "constant, replicate, reflect or symmetric");
    if (option(arguments, OPTION_SCALE)) {
        parse_ratio(option(arguments, OPTION_SCALE), 0, OPTION_SCALE, &op->scale);
    }
    if (option(arguments, OPTION_VALUE)) {
        op->value = parse_scalar(option(arguments, OPTION_VALUE), OPTION_VALUE);
    }
    if (option(arguments, OPTION_BORDER)) {
        request->border =
            parse_integer(option(arguments, OPTION_BORDER), OPTION_BORDER, 0, INT64_MAX);
    }
    parse_axes(option(arguments, OPTION_AXES), request);
    parse_pads(option(arguments, OPTION_PADS), request);
    parse_params(arguments, request);
    split(option(arguments, OPTION_IN_TYPE), OPTION_IN_TYPE, &request->in_types);
    split(option(arguments, OPTION_IN_QUANT), OPTION_IN_QUANT, &request->in_quants);
    const size_t inputs = arguments->operand_count - 1;
    if ((request->in_types.count > 1 && request->in_types.count != inputs) ||
        (request->in_quants.count > 1 && request->in_quants.count != inputs)) {
        usage_error("--in-type and --in-quant take one item for all inputs, or one for each");
    }
}

static kiln_status spread_border(const struct arguments *arguments, int32_t rank,
                                 struct request *request)
{
    kiln_op *op = &request->op;
    uint32_t axes =
        option(arguments, OPTION_AXES) ? 0 : 3U << KILN_MAX_RANK >> (KILN_MAX_RANK + 2 - rank);
    for (size_t at = 0; at < op->axis_count; at++) {
        int32_t axis = 0;
        KILN_TRY(kiln_axis_resolve(op->axes[at], rank, &axis));
        axes |= 1U << axis;
    }
    for (int32_t axis = 0; axis < rank; axis++) {
        op->before[axis] = op->after[axis] =
            axes >> axis & 1 || op->flags & KILN_ALL_AXES ? request->border : 0;
    }
    op->axis_count = 0;
    op->flags &= ~(uint32_t)KILN_ALL_AXES;
    return KILN_OK;
}

kiln_status request_complete(const struct arguments *arguments, uint32_t engine, int32_t rank,
                             struct request *request)
{
    const bool pads = engine == KILN_ENGINE_PAD || engine == KILN_ENGINE_FILL_BORDER;
    const bool by_width = option(arguments, OPTION_BORDER);
    const bool by_pairs = option(arguments, OPTION_PADS);
    if (pads ? by_width == by_pairs : by_width || by_pairs) {
        usage_error(pads ? "%s needs either --border or --pads" : "%s takes no border",
                    request->op.name);
    }
    if (by_pairs && request->pad_count != rank) {
        return KILN_INVALID("--pads has %d pairs, but the input has %d axes", request->pad_count,
                            rank);
    }
    if (!option(arguments, OPTION_AXES) &&
        (engine == KILN_ENGINE_REDUCE ||
         (engine == KILN_ENGINE_REVERSE && arguments->operand_count == 2))) {
        request->op.flags |= KILN_ALL_AXES;
    }
    return by_width ? spread_border(arguments, rank, request) : KILN_OK;
}
