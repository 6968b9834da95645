// An op's options. Each is described once, in a row of its engine's table, and that row serves
// checking, messages, `kiln run` and `kiln inspect`.
#ifndef KILN_OP_OPTIONS_H
#define KILN_OP_OPTIONS_H

#include "base/text.h"

#include <kiln/op.h>
#include <stdbool.h>

enum { KILN_MAX_OPTIONS = 12, KILN_MAX_LIST = 2 * KILN_MAX_RANK };

// Each names the member of kiln_option_value that holds it, and its default.
enum kiln_option_kind {
    KILN_OPTION_FLAG,    // flag: false.
    KILN_OPTION_WORD,    // word: the first.
    KILN_OPTION_AXES,    // list, or "all" or "none": none.
    KILN_OPTION_SIZES,   // list of numbers that are not negative: empty.
    KILN_OPTION_RATIO,   // ratio, from one number or two: 1.
    KILN_OPTION_NUMBERS, // numbers, which only the generator gives: none.
    KILN_OPTION_ELEMENT  // bits of a value of the output's type: 0.
};

struct kiln_option {
    const char *name;
    enum kiln_option_kind kind;
    const char *help;
    const char *const *words; // Ends with null. A word's place is its number in the C API.
    const char *usual;        // What `kiln run` passes if the user gives nothing, or null.
};

struct kiln_list {
    int64_t items[KILN_MAX_LIST];
    size_t count;
    bool all;
};

// It borrows its items.
struct kiln_numbers {
    const int64_t *items;
    size_t count;
};

union kiln_option_value {
    struct kiln_numbers numbers;
    struct kiln_list list;
    bool flag;
    uint32_t word;
    kiln_ratio ratio;
    uint64_t bits;
};

// Null if the table, which may be null, has no such row.
const struct kiln_option *kiln_option_find(const struct kiln_option *table, const char *name);

// Such as "wrap or saturate".
struct kiln_phrase kiln_option_format_words(const struct kiln_option *option);

// The same, or a phrase such as "a number" for an option that takes no words.
struct kiln_phrase kiln_option_format_values(const struct kiln_option *option);

kiln_status kiln_option_read(const struct kiln_option *option, const kiln_attr *attr,
                             kiln_type output, union kiln_option_value *value);

bool kiln_option_is_default(const struct kiln_option *option, const union kiln_option_value *value);

// Gives each row of the table its value: from the op's attributes, its fields, or the default.
// `rank` is that of the op's first operand.
kiln_status kiln_options_read(const struct kiln_option *table, const kiln_op *op, int32_t rank,
                              kiln_type output, union kiln_option_value *values);

#endif
