// Tells a bundle's built-in ops from a user's.
#include "bundle/catalog.h"

bool kiln_op_is_built_in(const struct kiln_op_record *op)
{
    return op->type_mask != 0;
}
