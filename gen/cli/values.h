// Parses the values of options. Each function stops with a usage error that gives the option's
// `name`.
#ifndef KILN_CLI_VALUES_H
#define KILN_CLI_VALUES_H

#include "cli/arguments.h"
#include "support/number.h"

enum { MAX_ITEMS = KILN_MAX_LIST };

// A comma-separated value, split.
struct list {
    char text[1024];
    const char *items[MAX_ITEMS];
    size_t count;
};

void split(const char *text, const char *name, struct list *list);

// A list's item for an input: its own, or the only one. Null if there is none, or it is empty.
const char *item_for(const struct list *list, size_t input);

struct number parse_number(const char *text, const char *name);

// For a number that is going into that type.
void refuse_if_rounded(const char *text, const char *name, kiln_type type);

kiln_type parse_type(const char *text, const char *name);
void parse_quantisation(const char *text, const char *name, kiln_desc *desc);
void parse_shape(const char *text, kiln_desc *desc);

// What an attribute may point to.
union attr_storage {
    int64_t ints[MAX_ITEMS];
    double reals[MAX_ITEMS];
};

kiln_attr parse_attr(const struct kiln_option *option, const char *text, const char *name,
                     union attr_storage *storage);

#endif
