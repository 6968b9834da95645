#include "op/options.h"

#include "base/object.h"
#include "op/fields.h"
#include "shape/type.h"

#include <inttypes.h>

const struct kiln_option *kiln_option_find(const struct kiln_option *table, const char *name)
{
    for (; table && table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}

struct kiln_phrase kiln_option_format_words(const struct kiln_option *option)
{
    struct kiln_phrase phrase = {""};
    struct kiln_text text = {phrase.text, sizeof phrase.text, 0};
    for (const char *const *word = option->words; *word; word++) {
        kiln_text_add(&text, "%s%s", word == option->words ? "" : word[1] ? ", " : " or ", *word);
    }
    return phrase;
}

struct kiln_phrase kiln_option_format_values(const struct kiln_option *option)
{
    static const char *const kinds[] = {
        [KILN_OPTION_FLAG] = "true or false",
        [KILN_OPTION_WORD] = "",
        [KILN_OPTION_AXES] = "an axis, a list of axes, \"all\" or \"none\"",
        [KILN_OPTION_SIZES] = "a list of sizes",
        [KILN_OPTION_RATIO] = "a number, or a numerator and a denominator",
        [KILN_OPTION_NUMBERS] = "a list of numbers",
        [KILN_OPTION_ELEMENT] = "a number",
    };
    struct kiln_phrase phrase;
    kiln_text_add(&(struct kiln_text){phrase.text, sizeof phrase.text, 0}, "%s",
                  kinds[option->kind]);
    return option->words ? kiln_option_format_words(option) : phrase;
}

static bool is_word(const kiln_attr *attr, const char *word)
{
    return attr->kind == KILN_ATTR_WORD && kiln_same_word(attr->as.word, word);
}

static bool read_integer(const kiln_attr *attr, int64_t *integer)
{
    uint64_t bits = 0;
    const bool fits = attr->kind == KILN_ATTR_NUMBER &&
                      kiln_scalar_bits(attr->as.number, KILN_I64, attr->name, &bits) == KILN_OK;
    *integer = (int64_t)bits;
    return fits;
}

static kiln_status read_flag(const kiln_attr *attr, bool *flag)
{
    int64_t number = 0;
    if (!read_integer(attr, &number) || number < 0 || number > 1) {
        return KILN_INVALID("%s takes 0 or 1", attr->name);
    }
    *flag = number;
    return KILN_OK;
}

static kiln_status read_word(const struct kiln_option *option, const kiln_attr *attr,
                             uint32_t *word)
{
    int64_t number = 0;
    const bool is_number = read_integer(attr, &number);
    for (*word = 0; option->words[*word]; ++*word) {
        if (is_number ? number == *word : is_word(attr, option->words[*word])) {
            return KILN_OK;
        }
    }
    const struct kiln_phrase words = kiln_option_format_words(option);
    if (is_number) {
        return KILN_INVALID("%s takes %s, not the number %" PRId64, attr->name, words.text, number);
    }
    return attr->kind == KILN_ATTR_WORD
               ? KILN_INVALID("%s takes %s, not \"%s\"", attr->name, words.text, attr->as.word)
               : KILN_INVALID("%s takes %s", attr->name, words.text);
}

// One number counts as a list of one.
static kiln_status read_list(const kiln_attr *attr, const char *wanted, struct kiln_list *list)
{
    if (attr->kind != KILN_ATTR_INTS) {
        list->count = 1;
        return read_integer(attr, list->items) ? KILN_OK
                                               : KILN_INVALID("%s takes %s", attr->name, wanted);
    }
    if (attr->count > KILN_MAX_LIST) {
        return KILN_INVALID("%s has %zu items; the limit is %d", attr->name, attr->count,
                            KILN_MAX_LIST);
    }
    for (; list->count < attr->count; list->count++) {
        list->items[list->count] = attr->as.ints[list->count];
    }
    return KILN_OK;
}

static kiln_status read_axes(const kiln_attr *attr, struct kiln_list *list)
{
    list->all = is_word(attr, "all");
    return list->all || is_word(attr, "none")
               ? KILN_OK
               : read_list(attr, "whole numbers, \"all\" or \"none\"", list);
}

static kiln_status read_sizes(const kiln_attr *attr, struct kiln_list *list)
{
    KILN_TRY(read_list(attr, "whole numbers", list));
    for (size_t at = 0; at < list->count; at++) {
        if (list->items[at] < 0) {
            return KILN_INVALID("%s is negative on axis %zu", attr->name, at);
        }
    }
    return KILN_OK;
}

static kiln_status read_ratio(const kiln_attr *attr, kiln_ratio *ratio)
{
    if (attr->kind == KILN_ATTR_NUMBER) {
        uint64_t bits = 0;
        KILN_TRY(kiln_scalar_bits(attr->as.number, KILN_F64, attr->name, &bits));
        memcpy(&ratio->numerator, &bits, sizeof bits);
        ratio->denominator = 1;
    } else if (attr->kind == KILN_ATTR_REALS && attr->count == 2) {
        *ratio = (kiln_ratio){attr->as.reals[0], attr->as.reals[1]};
    } else if (attr->kind == KILN_ATTR_INTS && attr->count == 2) {
        *ratio = (kiln_ratio){(double)attr->as.ints[0], (double)attr->as.ints[1]};
    } else {
        return KILN_INVALID("%s takes a number, or a numerator and a denominator", attr->name);
    }
    return KILN_OK;
}

static kiln_status check_attr(const kiln_attr *attr)
{
    switch (attr->kind) {
    case KILN_ATTR_NUMBER:
        return KILN_OK;
    case KILN_ATTR_WORD:
        return kiln_check_pointer(attr->as.word, attr->name);
    case KILN_ATTR_INTS:
        return attr->count ? kiln_check_pointer(attr->as.ints, attr->name) : KILN_OK;
    case KILN_ATTR_REALS:
        return attr->count ? kiln_check_pointer(attr->as.reals, attr->name) : KILN_OK;
    }
    return KILN_INVALID("%s has the unknown kind %d", attr->name, (int)attr->kind);
}

static void set_default(const struct kiln_option *option, union kiln_option_value *value)
{
    memset(value, 0, sizeof *value);
    if (option->kind == KILN_OPTION_RATIO) {
        value->ratio = (kiln_ratio){1, 1};
    }
}

bool kiln_option_is_default(const struct kiln_option *option, const union kiln_option_value *value)
{
    union kiln_option_value fallback;
    set_default(option, &fallback);
    return memcmp((const char *)value, (const char *)&fallback, sizeof fallback) == 0;
}

kiln_status kiln_option_read(const struct kiln_option *option, const kiln_attr *attr,
                             kiln_type output, union kiln_option_value *value)
{
    KILN_TRY(check_attr(attr));
    set_default(option, value);
    switch (option->kind) {
    case KILN_OPTION_FLAG:
        return read_flag(attr, &value->flag);
    case KILN_OPTION_WORD:
        return read_word(option, attr, &value->word);
    case KILN_OPTION_AXES:
        return read_axes(attr, &value->list);
    case KILN_OPTION_SIZES:
        return read_sizes(attr, &value->list);
    case KILN_OPTION_RATIO:
        return read_ratio(attr, &value->ratio);
    case KILN_OPTION_NUMBERS:
        value->numbers = (struct kiln_numbers){attr->as.ints, attr->count};
        return attr->kind == KILN_ATTR_INTS ? KILN_OK : KILN_INVALID("%s takes a list", attr->name);
    case KILN_OPTION_ELEMENT:
        break;
    }
    return attr->kind == KILN_ATTR_NUMBER
               ? kiln_scalar_bits(attr->as.number, output, attr->name, &value->bits)
               : KILN_INVALID("%s takes a number", attr->name);
}

static kiln_status unknown_option(const struct kiln_option *table, const char *name)
{
    char names[256] = "none";
    struct kiln_text text = {names, sizeof names, 0};
    for (; table && table->name; table++) {
        kiln_text_add(&text, "%s%s", text.length ? ", " : "", table->name);
    }
    return KILN_INVALID("there is no option \"%s\"; the op has %s", name, names);
}

kiln_status kiln_options_read(const struct kiln_option *table, const kiln_op *op, int32_t rank,
                              kiln_type output, union kiln_option_value *values)
{
    struct kiln_fields fields;
    uint32_t given = 0;
    KILN_TRY(kiln_fields_read(op, rank, &fields));
    KILN_TRY(op->attr_count ? kiln_check_pointer(op->attrs, "the list of attributes") : KILN_OK);
    for (size_t row = 0; table && table[row].name; row++) {
        set_default(&table[row], &values[row]);
    }
    for (size_t at = 0; at < fields.count || at - fields.count < op->attr_count; at++) {
        const kiln_attr *attr =
            at < fields.count ? &fields.attrs[at] : &op->attrs[at - fields.count];
        KILN_TRY(kiln_check_pointer(attr->name, "an attribute's name"));
        const struct kiln_option *option = kiln_option_find(table, attr->name);
        if (!option) {
            return unknown_option(table, attr->name);
        }
        if (given >> (option - table) & 1) {
            return KILN_INVALID("%s is given twice", attr->name);
        }
        given |= 1U << (option - table);
        KILN_TRY(kiln_option_read(option, attr, output, &values[option - table]));
    }
    return KILN_OK;
}
