#include "cli/values.h"

#include "shape/geometry.h"

#include <stdio.h>
#include <stdlib.h>

void split(const char *text, const char *name, struct list *list)
{
    list->count = 0;
    if (text && (size_t)snprintf(list->text, sizeof list->text, "%s", text) >= sizeof list->text) {
        usage_error("the value of --%s is too long", name);
    }
    for (char *rest = text && *text ? list->text : NULL; rest;) {
        if (list->count == MAX_ITEMS) {
            usage_error("--%s takes %d items at most", name, MAX_ITEMS);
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
static const char *parse_real(const char *text, char stop, const char *name, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || (*end != 0 && *end != stop)) {
        usage_error("--%s takes a number, with a point for decimals, not \"%s\"", name, text);
    }
    return *end ? end + 1 : NULL;
}

// The same for a number or a fraction, such as 1/255.
static const char *parse_ratio(const char *text, char stop, const char *name, kiln_ratio *ratio)
{
    ratio->denominator = 1;
    const char *slash = strchr(text, '/');
    if (slash) {
        parse_real(text, '/', name, &ratio->numerator);
    }
    return slash ? parse_real(slash + 1, stop, name, &ratio->denominator)
                 : parse_real(text, stop, name, &ratio->numerator);
}

// A complex one is written as Python does: 1+2j.
struct number parse_number(const char *text, const char *name)
{
    struct number number;
    if (number_parse(text, &number)) {
        return number;
    }
    char *end = NULL;
    const double first = strtod(text, &end);
    if (end == text || !*end || !strchr("j+-", *end) ||
        strchr(end, 'j') != text + strlen(text) - 1) {
        usage_error("--%s takes a number, with a point for decimals, not \"%s\"", name, text);
    }
    double imaginary = first;
    if (*end != 'j') {
        parse_real(end, 'j', name, &imaginary);
    }
    return (struct number){kiln_complex(*end == 'j' ? 0 : (float)first, (float)imaginary), false};
}

void refuse_if_rounded(const char *text, const char *name, kiln_type type)
{
    const bool is_whole =
        kiln_type_is_integer(type) || kiln_type_is_quantised(type) || type == KILN_BOOL;
    const struct number number = parse_number(text, name);
    uint64_t bits = 0;
    // What the type cannot hold even after rounding is for the op to refuse.
    if (is_whole && number.is_rounded &&
        kiln_scalar_bits(number.value, type, name, &bits) == KILN_OK) {
        usage_error("--%s: %s cannot hold %s exactly", name, kiln_type_name(type), text);
    }
}

kiln_type parse_type(const char *text, const char *name)
{
    const kiln_type type = kiln_type_from_name(text);
    if (text && type == KILN_NO_TYPE) {
        char names[200] = "";
        struct kiln_text list = {names, sizeof names, 0};
        for (int known = 1; kiln_type_name((kiln_type)known); known++) {
            kiln_text_add(&list, " %s", kiln_type_name((kiln_type)known));
        }
        usage_error("--%s: unknown type \"%s\"; the types are%s", name, text, names);
    }
    return type;
}

void parse_quantisation(const char *text, const char *name, kiln_desc *desc)
{
    kiln_ratio scale;
    const char *zero = parse_ratio(text, ':', name, &scale);
    desc->step = (float)(scale.numerator / scale.denominator);
    desc->zero_point = zero ? (int32_t)parse_integer(zero, name, INT16_MIN, INT16_MAX) : 0;
}

void parse_shape(const char *text, kiln_desc *desc)
{
    struct list list;
    split(text, "shape", &list);
    desc->rank = (int32_t)list.count;
    for (size_t at = 0; at < list.count && at < KILN_MAX_RANK; at++) {
        desc->shape[at] = parse_integer(list.items[at], "shape", 0, INT64_MAX);
    }
}

static kiln_attr parse_list(const char *text, const char *name, int64_t least, int64_t *items)
{
    struct list list;
    split(text, name, &list);
    for (size_t at = 0; at < list.count; at++) {
        items[at] = parse_integer(list.items[at], name, least, least < 0 ? INT32_MAX : INT64_MAX);
    }
    return kiln_attr_ints(NULL, items, list.count);
}

static kiln_attr parse_word(const struct kiln_option *option, const char *text, const char *name)
{
    const kiln_attr attr = kiln_attr_word(name, text);
    union kiln_option_value unused;
    if (kiln_option_read(option, &attr, KILN_NO_TYPE, &unused) != KILN_OK) {
        usage_error("--%s", kiln_last_error());
    }
    return attr;
}

kiln_attr parse_attr(const struct kiln_option *option, const char *text, const char *name,
                     union attr_storage *storage)
{
    kiln_attr attr = kiln_attr_int(NULL, 1);
    kiln_ratio ratio;
    switch (option->kind) {
    case KILN_OPTION_FLAG:
        break;
    case KILN_OPTION_WORD:
        attr = parse_word(option, text, name);
        break;
    case KILN_OPTION_AXES:
        attr = kiln_same_word(text, "all") || kiln_same_word(text, "none")
                   ? kiln_attr_word(NULL, text)
                   : parse_list(text, name, INT32_MIN, storage->ints);
        break;
    case KILN_OPTION_SIZES:
    case KILN_OPTION_NUMBERS:
        attr = parse_list(text, name, 0, storage->ints);
        break;
    case KILN_OPTION_RATIO:
        parse_ratio(text, 0, name, &ratio);
        *storage = (union attr_storage){.reals = {ratio.numerator, ratio.denominator}};
        attr = kiln_attr_reals(NULL, storage->reals, 2);
        break;
    case KILN_OPTION_ELEMENT:
        attr = kiln_attr_number(NULL, parse_number(text, name).value);
        break;
    }
    attr.name = option->name;
    return attr;
}
