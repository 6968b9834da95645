#include "cli/run_options.h"

#include "shape/geometry.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

static void parse_params(const struct arguments *arguments, struct request *request)
{
    for (size_t at = 0; at < arguments->counts[OPTION_PARAM]; at++) {
        const char *text = arguments->values[OPTION_PARAM][at];
        const char *equals = strchr(text, '=');
        if (!equals) {
            usage_error("--param takes NAME=VALUE, not \"%s\"", text);
        }
        snprintf(request->param_names[at], sizeof request->param_names[at], "%.*s",
                 (int)(equals - text), text);
        request->params[at] =
            (kiln_param){request->param_names[at], parse_number(equals + 1, "param").value};
    }
    request->op.params = request->params;
    request->op.param_count = arguments->counts[OPTION_PARAM];
}

void request_parse(const struct arguments *arguments, struct request *request)
{
    *request = (struct request){.op = kiln_op_make(arguments->operands[0])};
    request->op.output_type = parse_type(option(arguments, OPTION_OUT_TYPE), "out-type");
    request->op.attrs = request->attrs;
    parse_params(arguments, request);
    split(option(arguments, OPTION_IN_TYPE), "in-type", &request->in_types);
    split(option(arguments, OPTION_IN_QUANT), "in-quant", &request->in_quants);
    const size_t inputs = arguments->operand_count - 1;
    if ((request->in_types.count > 1 && request->in_types.count != inputs) ||
        (request->in_quants.count > 1 && request->in_quants.count != inputs)) {
        usage_error("--in-type and --in-quant take one item for all inputs, or one for each");
    }
}

static kiln_status parse_pads(const char *text, int32_t rank, struct request *request)
{
    struct list list;
    split(text, "pads", &list);
    for (size_t axis = 0; axis < list.count; axis++) {
        char *colon = strchr(list.items[axis], ':');
        if (!colon) {
            usage_error("--pads takes BEFORE:AFTER for each axis, not \"%s\"", list.items[axis]);
        }
        *colon = 0;
        request->before[axis] = parse_integer(list.items[axis], "pads", 0, INT64_MAX);
        request->after[axis] = parse_integer(colon + 1, "pads", 0, INT64_MAX);
    }
    return list.count == (size_t)rank
               ? KILN_OK
               : KILN_INVALID("--pads has %zu pairs, but the input has %d axes", list.count, rank);
}

static kiln_status spread_border(const char *text, const struct op_argument *axes, int32_t rank,
                                 struct request *request)
{
    const int64_t width = parse_integer(text, "border", 0, INT64_MAX);
    const char *usual = rank >= 2 ? "-2,-1" : "all";
    union attr_storage storage;
    union kiln_option_value chosen;
    const kiln_attr attr =
        parse_attr(axes->option, axes->text ? axes->text : usual, "axes", &storage);
    KILN_TRY(kiln_option_read(axes->option, &attr, KILN_NO_TYPE, &chosen));
    for (size_t at = 0; at < (chosen.list.all ? (size_t)rank : chosen.list.count); at++) {
        int32_t axis = 0;
        KILN_TRY(
            kiln_axis_resolve(chosen.list.all ? (int64_t)at : chosen.list.items[at], rank, &axis));
        request->before[axis] = request->after[axis] = width;
    }
    return KILN_OK;
}

// --pads and --border are short ways to give the options `before` and `after`.
static kiln_status add_border(const struct arguments *arguments, bool takes_border, int32_t rank,
                              struct request *request)
{
    const char *width = option(arguments, OPTION_BORDER);
    const char *pairs = option(arguments, OPTION_PADS);
    const bool by_sides =
        op_argument_named(arguments, "before")->text || op_argument_named(arguments, "after")->text;
    if (takes_border ? !!width + !!pairs + by_sides != 1 : width || pairs) {
        usage_error(takes_border
                        ? "%s needs either --border or --pads, or else --before and --after"
                        : "%s takes no border",
                    request->op.name);
    }
    if (!width && !pairs) {
        return KILN_OK;
    }
    request->attrs[request->op.attr_count++] =
        kiln_attr_ints("before", request->before, (size_t)rank);
    request->attrs[request->op.attr_count++] =
        kiln_attr_ints("after", request->after, (size_t)rank);
    return pairs ? parse_pads(pairs, rank, request)
                 : spread_border(width, op_argument_named(arguments, "axes"), rank, request);
}

// As with the fields of kiln_op, an option that the op lacks may be given at its default.
static bool changes_nothing(const struct kiln_option *option, const kiln_attr *attr)
{
    union kiln_option_value value;
    return kiln_option_read(option, attr, KILN_F64, &value) == KILN_OK &&
           kiln_option_is_default(option, &value);
}

kiln_status request_add_options(const struct arguments *arguments,
                                const struct kiln_op_rules *rules, int32_t rank,
                                struct request *request)
{
    for (size_t at = 0; at < arguments->op_argument_count; at++) {
        const struct op_argument *given = &arguments->op_arguments[at];
        const struct kiln_option *own = kiln_option_find(rules->options, given->option->name);
        const char *text = given->text || !own ? given->text : own->usual;
        if (!text || (option(arguments, OPTION_BORDER) && strcmp(given->flag, "axes") == 0)) {
            continue;
        }
        const kiln_attr attr =
            parse_attr(own ? own : given->option, text, given->flag, &request->storage[at]);
        if (own || !changes_nothing(given->option, &attr)) {
            request->attrs[request->op.attr_count++] = attr;
        }
    }
    return add_border(arguments, kiln_option_find(rules->options, "before"), rank, request);
}

// A word, or a list of numbers.
static void add_by_name(const struct op_argument *given, struct request *request)
{
    const size_t at = request->op.attr_count++;
    char *name = memcpy(request->option_names[at], given->flag, sizeof given->flag);
    for (char *gap = NULL; (gap = strchr(name, '-'));) {
        *gap = '_';
    }
    if (isalpha((unsigned char)*given->text) || !*given->text) {
        request->attrs[at] = kiln_attr_word(name, *given->text ? given->text : "true");
        return;
    }
    struct list list;
    double *reals = request->storage[at].reals;
    split(given->text, given->flag, &list);
    for (size_t item = 0; item < list.count; item++) {
        const kiln_scalar number = parse_number(list.items[item], given->flag).value;
        reals[item] = number.kind == KILN_SCALAR_INT    ? (double)number.as.i
                      : number.kind == KILN_SCALAR_UINT ? (double)number.as.u
                      : number.kind == KILN_SCALAR_REAL ? number.as.real
                                                        : NAN;
    }
    request->attrs[at] =
        list.count == 1 ? kiln_attr_real(name, *reals) : kiln_attr_reals(name, reals, list.count);
}

void request_add_by_name(const struct arguments *arguments, struct request *request)
{
    for (size_t at = 0; at < arguments->op_argument_count; at++) {
        if (arguments->op_arguments[at].text) {
            add_by_name(&arguments->op_arguments[at], request);
        }
    }
    for (size_t at = 0; at < arguments->other_count; at++) {
        add_by_name(&arguments->others[at], request);
    }
}

void request_check_exact(const struct arguments *arguments, const struct request *request,
                         const struct kiln_call *call)
{
    for (const struct kiln_option *row = call->rules->options; row && row->name; row++) {
        const struct op_argument *given = op_argument_named(arguments, row->name);
        if (row->kind == KILN_OPTION_ELEMENT && given->text) {
            refuse_if_rounded(given->text, given->flag, call->operands[0].desc.type);
        }
    }
    for (size_t at = 0; at < call->param_count; at++) {
        request_check_param(arguments, request, call->params[at].name, call->params[at].type);
    }
}

void request_check_param(const struct arguments *arguments, const struct request *request,
                         const char *name, kiln_type type)
{
    for (size_t given = 0; name && given < request->op.param_count; given++) {
        if (strcmp(name, request->params[given].name) == 0) {
            refuse_if_rounded(strchr(arguments->values[OPTION_PARAM][given], '=') + 1, "param",
                              type);
        }
    }
}

void request_copy_list(const struct request *request, const char *name, int64_t *items)
{
    for (const kiln_attr *attr = request->attrs; attr < request->attrs + request->op.attr_count;
         attr++) {
        if (strcmp(attr->name, name) == 0 && attr->kind == KILN_ATTR_INTS &&
            attr->count <= KILN_MAX_RANK) {
            memcpy(items, attr->as.ints, attr->count * sizeof *items);
        }
    }
}
