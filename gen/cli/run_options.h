// Turns the options of `kiln run` into an op.
#ifndef KILN_CLI_RUN_OPTIONS_H
#define KILN_CLI_RUN_OPTIONS_H

#include "cli/values.h"
#include "op/call.h"
#include "op/rules.h"

enum { MAX_GIVEN_NAME = 64, MAX_ATTRS = MAX_OP_OPTIONS + MAX_REPEATS };

// An op, and what it points to.
struct request {
    kiln_op op;
    kiln_attr attrs[MAX_ATTRS];
    union attr_storage storage[MAX_ATTRS];
    kiln_param params[MAX_REPEATS];
    char param_names[MAX_REPEATS][MAX_GIVEN_NAME];
    char option_names[MAX_ATTRS][MAX_GIVEN_NAME];
    struct list in_types;
    struct list in_quants;

    // From --pads or --border.
    int64_t before[MAX_ITEMS];
    int64_t after[MAX_ITEMS];
};

// Reads what does not depend on the op. Stops with a usage error if a value is malformed.
void request_parse(const struct arguments *arguments, struct request *request);

// Adds the op's own options. `rank` is that of its first operand.
kiln_status request_add_options(const struct arguments *arguments,
                                const struct kiln_op_rules *rules, int32_t rank,
                                struct request *request);

// The same for a pipeline, which checks them itself.
void request_add_by_name(const struct arguments *arguments, struct request *request);

// Stops with a usage error if a number would be rounded on its way into an integer of the call.
void request_check_exact(const struct arguments *arguments, const struct request *request,
                         const struct kiln_call *call);

// The same for one parameter, whose name may be null.
void request_check_param(const struct arguments *arguments, const struct request *request,
                         const char *name, kiln_type type);

// Copies a list that the op was given, if it was, to `items`, which has room for one on each axis.
void request_copy_list(const struct request *request, const char *name, int64_t *items);

#endif
