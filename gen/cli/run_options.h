// The options of `kiln run` that describe the op and its operands.
#ifndef KILN_CLI_RUN_OPTIONS_H
#define KILN_CLI_RUN_OPTIONS_H

#include "cli/arguments.h"

#include <kiln/op.h>

enum { MAX_ITEMS = 16 };

// A comma-separated value, split.
struct list {
    char text[1024];
    const char *items[MAX_ITEMS];
    size_t count;
};

// An op, and what it points to.
struct request {
    kiln_op op;
    int32_t axes[MAX_ITEMS];
    kiln_param params[KILN_MAX_PARAMS];
    char param_names[KILN_MAX_PARAMS][64];
    struct list in_types;
    struct list in_quants;
    int64_t border;
    int32_t pad_count;
};

// Stops with a usage error if a value is malformed.
void request_parse(const struct arguments *arguments, struct request *request);

// Applies what depends on the op's engine and its operand's rank: default axes, and borders.
kiln_status request_complete(const struct arguments *arguments, uint32_t engine, int32_t rank,
                             struct request *request);

// A list's item for an input: its own, or the only one. Null if there is none, or it is empty.
const char *item_for(const struct list *list, size_t input);

kiln_type parse_type(const char *text, enum option_id id);
void parse_quantisation(const char *text, enum option_id id, kiln_desc *desc);
void parse_shape(const char *text, kiln_desc *desc);

#endif
