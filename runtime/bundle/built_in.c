// Tells a bundle's built-in ops from a user's, and says which gives way when they share a name.
#include "base/object.h"
#include "bundle/catalog.h"

#include <string.h>

// Programs of the first release may rely on these coming from the first bundle that has them.
static const char *const first_release[] = {
    "abs",         "add",   "all",         "any",        "argmax",
    "argmin",      "cast",  "ceil",        "clamp",      "copy",
    "dequantize",  "div",   "equal",       "exp",        "fill",
    "fill_border", "floor", "gelu",        "greater",    "greater_equal",
    "hard_swish",  "l1",    "l2",          "leaky_relu", "less",
    "less_equal",  "log",   "log_softmax", "max",        "maximum",
    "mean",        "min",   "minimum",     "mul",        "neg",
    "not_equal",   "pad",   "permute",     "pow",        "prod",
    "quantize",    "relu",  "reverse",     "round",      "rsqrt",
    "sigmoid",     "silu",  "softmax",     "sqrt",       "squared_difference",
    "sub",         "sum",   "sum_square",  "tanh",       "where",
};

bool kiln_op_is_built_in(const struct kiln_op_record *op)
{
    return op->type_mask != 0;
}

bool kiln_is_first_release_op(const char *name)
{
    bool found = false;
    for (size_t at = 0; !found && at < KILN_COUNT(first_release); at++) {
        found = strcmp(name, first_release[at]) == 0;
    }
    return found;
}

bool kiln_op_yields(const struct kiln_op_record *op)
{
    return kiln_op_is_built_in(op) && !kiln_is_first_release_op(op->name);
}
