// The nodes that compute nothing. Each gives other indices to elements that exist, and costs a copy
// only where no strides can do that.
#ifndef KILN_PIPELINE_VIEWS_H
#define KILN_PIPELINE_VIEWS_H

#include "op/options.h"
#include "shape/view.h"

struct kiln_view_rules {
    const char *name;
    const struct kiln_option *options;

    // Turns a view of the input into one of the result. KILN_UNSUPPORTED asks for a dense input.
    // Null for a node that joins several inputs along the axis of its first option.
    kiln_status (*apply)(struct kiln_view *view, const union kiln_option_value *options);

    // If not null, turns the result's place into one for the input, if it can. What computes the
    // input then writes it straight there.
    kiln_status (*undo)(struct kiln_view *view, const union kiln_option_value *options,
                        const kiln_desc *input);

    bool picks;   // Of several inputs, it reads only the one that its first option names.
    bool follows; // It shows its first input once its second, an op, has written into that.
};

// The options of a concatenation. One that leaves room is a cache, which a later op writes into.
enum { KILN_JOINED_AXIS, KILN_LEAVES_ROOM };

// Null if there is no such view.
const struct kiln_view_rules *kiln_view_rules_named(const char *name);

#endif
